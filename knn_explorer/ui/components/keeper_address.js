
// Writes the address bar. Streamlit's own way would add a history entry for every change.
class AddressBar {
  // Safari refuses more than 100 changes in 30 seconds, so writes are rationed.
  static BURST = 30;
  static REFILL_MS = 500;

  known = location.href; // As last seen or written. Anything else came from Back or a link.
  wanted = null;
  place = null;
  allowance = AddressBar.BURST;
  dragging = false;

  constructor() {
    setInterval(() => {
      this.allowance = Math.min(this.allowance + 1, AddressBar.BURST);
      this.write();
    }, AddressBar.REFILL_MS);
    addEventListener("pointermove", (event) => { this.dragging = event.buttons > 0; }, true);
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => { this.dragging = false; this.write(); }, true);
    }
  }

  get moved() {
    return location.href !== this.known;
  }

  // The query of the view on screen, even if it has yet to be written.
  get query() {
    return this.wanted && !this.moved ? this.wanted.query : location.search.slice(1);
  }

  accept() {
    this.known = location.href;
    this.wanted = this.place = null;
  }

  show(query, place) {
    const isStep = this.place !== null && place !== this.place;
    this.wanted = { query, push: isStep || this.wanted?.push };
    this.place = place;
    this.write();
  }

  write() {
    if (!this.wanted || this.moved || this.dragging || this.allowance < 1) return;
    const { query, push } = this.wanted;
    const url = this.url(location.pathname, query);
    this.wanted = null;
    if (url === location.pathname + location.search) return;
    this.allowance -= 1;
    history[push ? "pushState" : "replaceState"]({}, "", url);
    this.known = location.href;
    // Community Cloud shows the app in a frame, and copies this to its own address bar.
    const news = { stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams: location.search };
    if (window.parent !== window) window.parent.postMessage(news, "*");
  }

  // Goes to another page as Forward would, which Streamlit follows.
  go(from, to, replace) {
    const folder = location.pathname.replace(new RegExp(`/*${from}/*$`), "");
    history[replace ? "replaceState" : "pushState"]({}, "", this.url(`${folder}/${to}`, ""));
    dispatchEvent(new PopStateEvent("popstate"));
  }

  page(pages) {
    const last = location.pathname.split("/").filter(Boolean).at(-1);
    return pages.includes(last) ? last : "";
  }

  url(path, query) {
    const embedding = location.search.slice(1).split("&").filter((part) => /^embed/.test(part));
    const whole = [query, ...embedding].filter(Boolean).join("&");
    return whole ? `${path}?${whole}` : path;
  }
}
