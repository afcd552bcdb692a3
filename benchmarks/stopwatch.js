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

window.stopwatch = async (selector, fromPress) => {
  const running = () => !document.querySelector('[data-test-script-state="notRunning"]');
  const last = () => changes.findLast(([, node]) => node.closest?.(selector))?.[0];
  const deadline = performance.now() + 60000;
  while (running() || !(performance.now() - last() > 400)) {
    if (performance.now() > deadline) throw new Error(`Nothing changed under ${selector}`);
    await new Promise((resume) => setTimeout(resume, 50));
  }
  return last() - (fromPress ? window.pressed : input);
};

// Starts to note when an element's attribute or text takes a new value. `null` names the text.
window.countChanges = (element, attribute) => {
  const read = () => (attribute ? element.getAttribute(attribute) : element.textContent);
  const times = (element.changeTimes = []);
  let last = read();
  const options = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(() => {
    if (read() !== last) times.push(performance.now());
    last = read();
  }).observe(element, options);
};

// Drags a slider's thumb across its track, a step for each frame. Returns when the drag began and
// ended, and when its value changed. The real mouse is already down on it.
window.sweep = async (slider, milliseconds) => {
  const { left, width, top } = slider.getBoundingClientRect();
  countChanges(slider, "aria-valuenow");
  const start = performance.now();
  for (let part = 0; part < 1; part = (performance.now() - start) / milliseconds) {
    const at = { clientX: left + part * width, clientY: top, pointerId: 1, buttons: 1 };
    slider.dispatchEvent(new PointerEvent("pointermove", { ...at, bubbles: true, composed: true }));
    await new Promise(requestAnimationFrame);
  }
  return [start, performance.now(), slider.changeTimes];
};

// Holds back each message to the server, as a slow network would.
window.delayMessages = (milliseconds) => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    setTimeout(() => send.call(this, message), milliseconds);
  };
};
