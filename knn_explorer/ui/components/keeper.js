// Keeps what a session cannot: it stores the settings, writes the address, hands both to each new
// session, and marks the page as stale while it may not match the input. browser.py is its partner.

const ASK_AGAIN_MS = 2000;

component("keeper", (root, channel) => {
  // Streamlit may mount the component anew, but a tab has one keeper.
  const keeper = (tab.keeper ??= new Keeper());
  keeper.channel = channel;
  return ({ session }) => keeper.meet(session);
});

// On a phone, Streamlit leaves its menu open over the page that was chosen.
function closeMenuAfterChoice({ target }) {
  if (!target.closest?.("[data-testid=stSidebarNavLink]")) return;
  document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
}

class Keeper {
  stored = new Stored();
  bar = new AddressBar();
  app = document.querySelector("[data-testid=stApp]");
  session = null; // The last session that had this tab's settings.
  asked = null; // The message that is on its way.
  connected = true;
  slow = false;

  constructor() {
    tab.addEventListener("outcome", () => this.take(tab.outcome));
    tab.addEventListener("change", () => this.markStale());
    const attributeFilter = ["data-test-connection-state", "data-test-script-state"];
    new MutationObserver(() => this.watch()).observe(this.app, { attributeFilter });
    addEventListener("click", closeMenuAfterChoice);
  }

  meet(session) {
    if (session === this.session || this.asked?.stored) return;
    if (this.session || Object.keys(this.stored.texts).length) return this.restore();
    this.adopt(session); // A first visit has nothing to restore.
    if (tab.outcome) this.take(tab.outcome);
  }

  restore() {
    tab.session = null;
    const { query, moved } = this.bar;
    this.bar.accept();
    this.ask({ stored: this.stored.texts, session: this.session, query, moved });
  }

  adopt(session) {
    const waited = tab.session !== session;
    tab.session = this.session = session;
    if (waited) announce("restored");
  }

  ask(message) {
    this.asked = { ...message, id: Math.random().toString(36).slice(2) };
    const post = () => {
      clearTimeout(this.askTimer);
      if (this.connected) this.channel.setTrigger("sent", JSON.stringify(this.asked));
      this.askTimer = setTimeout(post, ASK_AGAIN_MS);
    };
    post();
    this.markStale();
  }

  // Takes the outcome of a run, unless that run began before the server heard the latest news.
  take({ session, heard, pages, page, query, place, go, stored }) {
    if (this.asked ? heard !== this.asked.id : session !== this.session) return;
    clearTimeout(this.askTimer);
    this.asked = null;
    this.adopt(session);
    this.markStale();
    if (page !== this.bar.page(pages)) return; // Another page is on its way.
    if (this.bar.moved) {
      this.bar.accept();
      const found = this.bar.query;
      if (found && found !== query) return this.ask({ query: found, moved: true });
    }
    if (!this.stored.update(stored)) return this.ask({}); // Any message gets all the texts.
    if (go) this.bar.go(page, go.page, go.replace);
    else this.bar.show(query, JSON.stringify(place));
  }

  watch() {
    const { testConnectionState, testScriptState } = this.app.dataset;
    const wasConnected = this.connected;
    this.connected = testConnectionState === "CONNECTED";
    if (this.connected && !wasConnected) this.restore();
    if (testScriptState === "notRunning") {
      clearTimeout(this.slowTimer);
      this.slowTimer = null;
      this.slow = false;
    } else {
      this.slowTimer ??= setTimeout(() => this.markStale((this.slow = true)), LATE_MS);
    }
    this.markStale();
  }

  // frame.css turns the reason into a dimmed page and a line that gives it.
  markStale() {
    let reason = null;
    if (!this.connected) reason = "offline";
    else if (this.asked && !this.session) reason = "restoring";
    else if (this.asked?.stored || this.slow || tab.late.size) reason = "working";
    if (reason === tab.stale) return;
    tab.stale = reason;
    set(document.documentElement, { "data-knn-stale": reason });
    announce("stale");
  }
}
