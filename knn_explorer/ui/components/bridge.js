// What every component shares. bridge.py puts `STYLES` before this file, and the components after.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value == null) node.removeAttribute(name);
    else if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

// Strings become text nodes, so nothing from a user is ever parsed as markup.
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const set = (node, attributes) => fill(node, attributes, []);

const marker = (style) =>
  svg("svg", { class: "marker", viewBox: "-1.4 -1.4 2.8 2.8", "aria-hidden": "true" },
    svg("path", { d: style.shape, fill: style.color }));

// A server with new code sends a new module, so what the tab knows hangs on the window.
// `session` is null until the keeper has given a session this tab's settings.
const tab = (window.knnTab ??= Object.assign(new EventTarget(), {
  session: null,
  busy: new Set(), // The channels that wait for an answer.
  late: new Set(), // The channels whose answer is overdue.
  previews: new Map(), // The values of the sliders that are ahead of the server, by control.
  stale: null, // Why the answers on screen may be out of date, if they may.
}));
const announce = (name, detail) => tab.dispatchEvent(new CustomEvent(name, { detail }));

// Says where a slider is until the server has caught up, and `null` then.
function preview(control, value) {
  if (value === null) tab.previews.delete(control);
  else tab.previews.set(control, value);
  announce("preview", control);
}

// Calls back once no script is running, which may be at once.
function afterRun(callback) {
  const app = document.querySelector("[data-testid=stApp]");
  const check = () => {
    if (app.dataset.testScriptState !== "notRunning") return;
    observer.disconnect();
    callback();
  };
  const observer = new MutationObserver(check);
  observer.observe(app, { attributeFilter: ["data-test-script-state"] });
  check();
}

const LATE_MS = 400; // After this long without its answer, what is on screen is marked as stale.
const RETRY_MS = 3000;

// Keeps one message in flight. What happens meanwhile is merged into the next one, so a slow
// network builds no backlog: the newest position wins, and lists of actions lose nothing.
class Channel {
  name = Math.random().toString(36).slice(2);
  count = 0;
  attempts = 0;
  waiting = null;
  flying = null;
  waitsForRunEnd = false; // Whether a message counts as answered only when its run has ended.
  onIdle = () => {};
  onClose = () => {};

  get idle() {
    return !this.waiting && !this.flying;
  }

  send(change) {
    change((this.waiting ??= {}));
    if (this.flying) this.startWaiting();
    this.flush();
  }

  // Asks for something that nobody waits for, so the page is not marked as stale meanwhile.
  fetchAhead(message) {
    if (this.idle) this.launch(message);
  }

  flush() {
    if (this.flying || !this.waiting) return;
    const message = this.waiting;
    this.waiting = null;
    this.startWaiting();
    this.launch(message);
  }

  launch(message) {
    this.flying = { ...message, id: `${this.name}.${++this.count}` };
    this.post();
  }

  startWaiting() {
    if (tab.busy.has(this)) return;
    tab.busy.add(this);
    this.lateTimer = setTimeout(() => announce("change", tab.late.add(this)), LATE_MS);
  }

  // A message can be lost while the connection is down. The server ignores repeats.
  post = () => {
    clearTimeout(this.retryTimer);
    if (!this.flying) return;
    this.retryTimer = setTimeout(this.post, RETRY_MS);
    if (!tab.session) return;
    const message = { ...this.flying, session: tab.session, attempt: this.attempts++ };
    this.setState("message", JSON.stringify(message));
  };

  answered(id) {
    const land = () => {
      if (this.flying?.id !== id) return;
      this.stopWaiting();
      this.flying = null;
      this.flush();
      if (this.idle) this.onIdle();
    };
    if (!this.flying || this.flying.id !== id) return;
    if (this.waitsForRunEnd) afterRun(land);
    else land();
  }

  // Gives up on what is unanswered, when the component leaves the page.
  close() {
    this.onClose();
    this.stopWaiting();
    if (this.idle) return;
    this.flying = this.waiting = null;
    this.onIdle();
  }

  stopWaiting() {
    clearTimeout(this.retryTimer);
    clearTimeout(this.lateTimer);
    tab.busy.delete(this);
    if (tab.late.delete(this)) announce("change");
  }
}

// Python may send along what to show at each value of a slider. While that slider is ahead of the
// server, the answer for its value is laid over the payload.
const sentAhead = (payload) => [payload.ahead, payload.alsoAhead].filter(Boolean);
const withAnswerAhead = (payload) => Object.assign({}, payload,
  ...sentAhead(payload).map(({ control, answers }) => answers[tab.previews.get(control)]));

// `setup(root, channel)` runs once, and returns the function that draws each new payload.
const setups = {};
const component = (name, setup) => (setups[name] = setup);

function attach(name, parent) {
  const root = html("div", { class: "root" });
  parent.append(html("style", {}, STYLES.bridge, STYLES[name]), root);
  const channel = new Channel();
  const markStale = () => set(root, { "data-stale": tab.stale, "aria-busy": tab.stale && true });
  const update = setups[name](root, channel);
  const draw = () => update(withAnswerAhead(parent.knn.payload));
  const follow = ({ detail }) => {
    if (sentAhead(parent.knn.payload).some(({ control }) => control === detail)) draw();
  };
  markStale();
  return { channel, markStale, draw, follow };
}

// Streamlit calls this with each new payload of any component.
export default function receive({ name, parentElement, data, setStateValue, setTriggerValue }) {
  parentElement.knn ??= attach(name.replace("knn_", ""), parentElement);
  const { channel, markStale, draw, follow } = parentElement.knn;
  const payload = JSON.parse(new TextDecoder().decode(data));
  parentElement.knn.payload = payload;
  tab.addEventListener("restored", channel.post);
  tab.addEventListener("stale", markStale);
  tab.addEventListener("preview", follow);
  channel.setState = setStateValue;
  channel.setTrigger = setTriggerValue;
  channel.answered(payload.answered);
  draw();
  return () => {
    if (parentElement.isConnected) return; // A newer payload has overtaken this one.
    channel.close();
    tab.removeEventListener("restored", channel.post);
    tab.removeEventListener("stale", markStale);
    tab.removeEventListener("preview", follow);
  };
}

// Those who wait in stand_in.js go on once this whole module has run.
window.knnDraw = receive;
dispatchEvent(new Event("knn-loaded"));
