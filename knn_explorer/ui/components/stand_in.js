// All that travels with a component. Its own code came once, with the keeper: see bridge.py.

export default async function (call) {
  if (!window.knnDraw) await new Promise((go) => addEventListener("knn-loaded", go, { once: true }));
  return window.knnDraw(call);
}
