// What every component shares. bridge.py puts this file in front of the component's own.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value == null) node.removeAttribute(name);
    else node.setAttribute(name, value);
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

// Keeps one message in flight. What happens meanwhile is merged into the next one, so a slow
// network builds no backlog: the newest position wins, and lists of actions lose nothing.
class Channel {
  name = Math.random().toString(36).slice(2);
  count = 0;
  waiting = null;
  flying = null;

  get idle() {
    return !this.waiting && !this.flying;
  }

  send(change) {
    change((this.waiting ??= {}));
    this.flush();
  }

  flush() {
    if (this.flying || !this.waiting) return;
    this.flying = { ...this.waiting, id: `${this.name}.${++this.count}` };
    this.waiting = null;
    this.post(0);
  }

  // A message can be lost while the connection is down. The server ignores repeats.
  post(attempt) {
    this.setState("message", JSON.stringify({ ...this.flying, attempt }));
    this.timer = setTimeout(() => this.post(attempt + 1), 3000);
  }

  answered(id) {
    if (this.flying?.id !== id) return;
    clearTimeout(this.timer);
    this.flying = null;
    this.flush();
  }
}

// `setup(root, channel)` runs once, and returns the function that draws each new payload.
function component(setup) {
  return ({ parentElement, data, setStateValue }) => {
    if (!parentElement.knn) {
      const root = parentElement.appendChild(html("div", { class: "root" }));
      const channel = new Channel();
      parentElement.knn = { channel, update: setup(root, channel) };
    }
    const { channel, update } = parentElement.knn;
    const payload = JSON.parse(new TextDecoder().decode(data));
    channel.setState = setStateValue;
    channel.answered(payload.answered);
    update(payload);
    return () => clearTimeout(channel.timer);
  };
}
