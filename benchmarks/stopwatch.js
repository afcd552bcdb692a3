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
