
// The regions at each k, fetched while nothing else is going on, so that they can follow a drag.
// That is done for the first picture, which a class has in common, and later once k has been moved.
class Frames {
  static IDLE_MS = 400;

  name = null;
  images = new Map();

  constructor(ask) {
    this.ask = ask;
  }

  // Takes a payload, and returns the images for the k that it should show.
  update({ frames, frame }, current) {
    clearTimeout(this.timer);
    if (!frames) return current;
    if (frames.name !== this.name) {
      this.isWanted = this.name === null;
      this.images = new Map();
      this.name = frames.name;
    } else if (frames.k !== this.k) {
      this.isWanted = true;
    }
    this.k = frames.k;
    const arrived = Object.entries(frames.new);
    if (!this.images.has(frames.k)) this.images.set(frames.k, current);
    for (const [k, images] of arrived) this.images.set(Number(k), images);
    const gap = (k) => Math.abs(Math.log(k / frames.k));
    const missing = frames.ks.filter((k) => !this.images.has(k)).sort((a, b) => gap(a) - gap(b));
    if (this.isWanted && missing.length) this.askWhenIdle(missing, arrived.length ? 0 : Frames.IDLE_MS);
    return this.images.get(frame) ?? current;
  }

  askWhenIdle(ks, delay) {
    this.timer = setTimeout(() => {
      if (tab.busy.size || tab.stale) this.askWhenIdle(ks, Frames.IDLE_MS);
      else this.ask(ks);
    }, delay);
  }
}
