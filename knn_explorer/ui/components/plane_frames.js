
// The regions along a slider, fetched while nothing else is going on, so that they can follow a drag.
// That is done for the first picture, which a class has in common, and later once the slider has been moved.
class Frames {
  static IDLE_MS = 400;
  // A slower answer means a busy server or a thin line, which then get four times as long to rest.
  static BRISK_MS = 250;

  name = null;
  images = new Map();

  constructor(ask) {
    this.ask = ask;
  }

  // Takes a payload's frames, and the images of its backdrop.
  update(frames, current) {
    clearTimeout(this.timer);
    if (!frames) return this.images.clear();
    if (frames.name !== this.name) {
      this.isWanted = this.name === null;
      this.images.clear();
      this.name = frames.name;
    } else if (frames.at !== this.at) {
      this.isWanted = true;
    }
    this.at = frames.at;
    for (const [at, images] of [[frames.at, current], ...frames.new]) this.images.set(at, images);
    const gap = (value) => Math.abs(Math.log(value / frames.at));
    const missing = frames.values.filter((value) => !this.images.has(value)).sort((a, b) => gap(a) - gap(b));
    if (!this.isWanted || !missing.length) return;
    const took = performance.now() - this.askedAt;
    if (!frames.new.length) this.askWhenIdle(missing, Frames.IDLE_MS);
    else this.askWhenIdle(missing, took < Frames.BRISK_MS ? 0 : Math.min(4 * took, 10000));
  }

  askWhenIdle(values, delay) {
    this.timer = setTimeout(() => {
      if (tab.busy.size || tab.stale) return this.askWhenIdle(values, Frames.IDLE_MS);
      this.askedAt = performance.now();
      this.ask(values);
    }, delay);
  }
}
