
// A tab has its own copy of the settings, which a reload or a duplicate of the tab finds again.
// Kept work is also copied to the browser's lasting storage, from which a new tab starts.
class Stored {
  static KEY = "knn-explorer";
  digests = {};

  constructor() {
    this.texts = Stored.read("sessionStorage") ?? Stored.read("localStorage") ?? {};
  }

  // Returns false, and changes nothing, if a long text is named that never arrived.
  update(entries) {
    const texts = {};
    for (const [name, { text, digest }] of Object.entries(entries)) {
      if (text === undefined && this.digests[name] !== digest) return false;
      texts[name] = text ?? this.texts[name];
    }
    const changed = Object.keys({ ...this.texts, ...texts })
      .filter((name) => texts[name] !== this.texts[name]);
    this.texts = texts;
    for (const [name, { digest }] of Object.entries(entries)) this.digests[name] = digest;
    if (changed.length) Stored.write("sessionStorage", texts);

    // Only what this tab changed, so that it does not undo another tab's work.
    const kept = changed.filter((name) => name.startsWith("kept."));
    if (kept.length) {
      const lasting = Stored.read("localStorage") ?? {};
      for (const name of kept) lasting[name] = texts[name];
      Stored.write("localStorage", lasting);
    }
    return true;
  }

  // A browser may refuse storage. The address still brings the view back then.
  static read(place) {
    try {
      return JSON.parse(window[place].getItem(Stored.KEY));
    } catch {
      return null;
    }
  }

  static write(place, texts) {
    try {
      window[place].setItem(Stored.KEY, JSON.stringify(texts));
    } catch (error) {
      console.warn("The browser would not keep this work.", error);
    }
  }
}
