// Times a page from the user's last input to the last change of the DOM under a selector.

const changes = [];
let input = 0;

const observer = new MutationObserver((records) => {
  const at = performance.now();
  for (const { target } of records) {
    changes.push([at, target.getRootNode().host ?? target.parentElement ?? target]);
  }
});
const watch = (root) => observer.observe(
  root, { subtree: true, childList: true, characterData: true, attributes: true });
watch(document);
const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  watch(root);
  return root;
};

for (const type of ["pointerup", "keydown"]) {
  addEventListener(type, (event) => { input = event.timeStamp; changes.length = 0; }, true);
}
// The plane answers the press itself, without waiting for the release.
addEventListener("pointerdown", (event) => { window.pressed = event.timeStamp; }, true);

window.stopwatch = async (selector, fromPress, quietMs = 150) => {
  const running = () => !document.querySelector('[data-test-script-state="notRunning"]')
    || document.querySelector('[data-testid="stProgress"]') || window.knnTab?.busy.size;
  const last = () => changes.findLast(([, node]) => node.closest?.(selector))?.[0];
  const deadline = performance.now() + 60000;
  while (running() || !(performance.now() - last() > quietMs)) {
    if (performance.now() > deadline) throw new Error(`Nothing changed under ${selector}`);
    await new Promise((resume) => setTimeout(resume, 25));
  }
  return last() - (fromPress ? window.pressed : input);
};

// Starts to note when an element shows something new: other text, or another painting.
window.countChanges = (element) => {
  const read = () => element.dataset.painted ?? element.getAttribute("aria-valuenow") ?? element.textContent;
  const times = (element.changeTimes = []);
  let last = read();
  const options = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(() => {
    if (read() !== last) times.push(performance.now());
    last = read();
  }).observe(element, options);
};

// Moves the mouse, which is already down on a slider, to and fro: a step for each frame.
// Returns when the drag began and ended.
window.sweep = async (slider, [milliseconds, passes]) => {
  const { left, width, top } = slider.getBoundingClientRect();
  const start = performance.now();
  for (let part = 0; part < 1; part = (performance.now() - start) / milliseconds) {
    const along = 1 - Math.abs(((part * passes) % 2) - 1);
    const at = { clientX: left + along * width, clientY: top, pointerId: 1, buttons: 1 };
    slider.dispatchEvent(new PointerEvent("pointermove", { ...at, bubbles: true, composed: true }));
    await new Promise(requestAnimationFrame);
  }
  return [start, performance.now()];
};

// Holds back each message to the server, as a slow network would.
window.delayMessages = (milliseconds) => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    setTimeout(() => send.call(this, message), milliseconds);
  };
};
