// Collects strokes from a mouse, finger or pen. Undo and Clear work on whole strokes.

export default component((root, channel) => {
  let strokes = [];
  let example = false;
  let size = 1;
  let pointer = null;
  let cleared = []; // What Clear removed, for Undo to bring back.

  const ink = svg("path");
  const pad = svg("svg", {
    class: "pad", "data-testid": "knn-sketchpad", role: "img", "aria-label": "Drawing canvas",
  }, ink);
  const hint = html("p", { class: "hint" });
  const undo = html("button", { type: "button" }, "Undo");
  const clear = html("button", { type: "button" }, "Clear");
  root.append(html("div", { class: "stage" }, pad, hint), html("div", { class: "toolbar" }, undo, clear));

  function paint() {
    set(ink, { d: strokes.map((stroke) => `M${stroke.join("L")}h0`).join("") });
    pad.classList.toggle("example", example);
    hint.textContent = example ? "An example. Draw your own over it." : "Draw a digit here";
    hint.hidden = strokes.length > 0 && !example;
    undo.disabled = !strokes.length && !cleared.length;
    clear.disabled = !strokes.length;
  }

  function commit(next) {
    strokes = next;
    example = false;
    channel.send((message) => { message.strokes = structuredClone(strokes); });
    paint();
  }

  function extend(event) {
    const box = pad.getBoundingClientRect();
    const along = (offset) => Math.round(Math.min(Math.max(offset / box.width, 0), 1) * size);
    const point = [along(event.clientX - box.left), along(event.clientY - box.top)];
    if (String(strokes.at(-1).at(-1)) !== String(point)) strokes.at(-1).push(point);
    paint();
  }

  pad.onpointerdown = (event) => {
    if (pointer !== null || event.button) return;
    pointer = event.pointerId;
    pad.setPointerCapture(pointer);
    strokes = [...(example ? [] : strokes), []];
    example = false;
    cleared = [];
    extend(event);
  };
  pad.onpointermove = (event) => event.pointerId === pointer && extend(event);
  pad.onpointerup = pad.onpointercancel = (event) => {
    if (event.pointerId !== pointer) return;
    pointer = null;
    commit(strokes);
  };
  undo.onclick = () => commit(strokes.length ? strokes.slice(0, -1) : cleared.splice(0));
  clear.onclick = () => {
    cleared = [...strokes];
    commit([]);
  };

  return (data) => {
    size = data.size;
    set(pad, { viewBox: `0 0 ${size} ${size}`, "stroke-width": data.pen });
    if (channel.idle && pointer === null) ({ strokes, example } = data);
    paint();
  };
});
