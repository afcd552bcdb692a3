// Collects strokes from a mouse, finger or pen, or shows a photo, with a box on each digit.

const TAP_REACH = 4; // A press that moves less than this, in the canvas's units, is a tap.
const UNDO_STEPS = 100;
const PHOTO_LABEL_SIZE = 0.045; // Of the photo's longer side, or less for small digits.

component("sketchpad", (root, channel) => {
  let data;
  let canvas = null; // { strokes, example, photo }. It is replaced, never changed.
  let history = [];
  let stroke = null; // The points of the stroke under way.
  let pointer = null;

  const picture = svg("image", { preserveAspectRatio: "none" });
  const ink = svg("path", { class: "ink" });
  const outlines = svg("g");
  const pad = svg("svg", { class: "pad", "data-testid": "knn-sketchpad", role: "group" },
    picture, ink, outlines);
  const hint = html("p", { class: "hint" });
  const undo = button("Undo", goBack);
  const clear = button("Clear", () => change(canvas.photo ? { photo: "" } : { strokes: [], example: false }));
  const choose = button("Use a photo", () => pickPhoto(data.photoInput, false));
  const camera = set(button("Camera", () => pickPhoto(data.photoInput, true)), { class: "camera" });
  root.append(html("div", { class: "stage" }, pad, hint),
    html("div", { class: "toolbar" }, undo, clear, choose, camera));
  watchPhotoSize(root, () => data.photoInput, (name) => channel.send((message) => { message.too_large = name; }));

  const backdrop = () => (data.backdrop?.id === canvas.photo ? data.backdrop : null);
  const showsPicture = () => Boolean(backdrop()?.picture);
  // A new stroke joins these. It replaces the example, and a photo that could not be shown.
  const ownStrokes = () => (canvas.example || canvas.photo ? [] : canvas.strokes);
  const room = () => data.maxPoints - ownStrokes().flat().length;

  function paint() {
    const { width, height } = backdrop() ?? { width: data.size, height: data.size };
    const visible = stroke ? [...ownStrokes(), stroke] : canvas.photo ? [] : canvas.strokes;
    set(pad, { viewBox: `0 0 ${width} ${height}`, "aria-label": showsPicture() ? "Your photo" : "Drawing canvas" });
    const href = backdrop()?.picture;
    if (picture.getAttribute("href") !== href) set(picture, { href, width, height });
    set(ink, { d: visible.map((points) => `M${points.join("L")}h0`).join(""), "stroke-width": data.pen });
    pad.classList.toggle("example", canvas.example && !stroke);
    pad.classList.toggle("photo", showsPicture());
    outlines.classList.toggle("waiting", !channel.idle || stroke !== null);
    hint.textContent = hintText(visible);
    undo.disabled = !history.length && !canvas.photo && !ownStrokes().length;
    clear.disabled = !canvas.photo && !canvas.strokes.length;
    clear.textContent = canvas.photo ? "Remove photo" : "Clear";
  }

  function hintText(visible) {
    if (showsPicture() || stroke) return "";
    if (room() <= 0) return "The canvas is full. Undo or clear.";
    if (!visible.length) return "Draw a digit or a number here";
    return canvas.example ? "An example. Draw your own over it." : "";
  }

  function paintOutlines() {
    const photo = backdrop();
    const margin = photo ? 0.006 * Math.max(photo.width, photo.height) : data.pen * 0.8;
    while (outlines.children.length > data.outlines.length) outlines.lastChild.remove();
    data.outlines.forEach(({ left, top, right, bottom, selected }, i) => {
      const node = outlines.children[i] ?? outlines.appendChild(svg("g", {
        role: "button", tabindex: 0, "data-testid": "knn-digit",
        onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), select(i)),
        onclick: () => showsPicture() && select(i),
      }, svg("rect", { rx: margin / 2 }), svg("text")));
      const [box, label] = node.children;
      const size = photo ? Math.min(PHOTO_LABEL_SIZE * Math.max(photo.width, photo.height), 1.2 * (bottom - top)) : 20;
      const fitsAbove = top - margin > size;
      set(node, { "aria-pressed": selected, "aria-label": `Digit ${i + 1}: ${data.labels[i]}` });
      set(box, { x: left - margin, y: top - margin, width: right - left + 2 * margin, height: bottom - top + 2 * margin });
      set(label, { x: Math.max(left - margin, 0) + size / 8, y: top - margin + (fitsAbove ? -size / 5 : size), "font-size": size });
      label.textContent = data.labels[i];
    });
  }

  function select(index) {
    channel.send((message) => { message.selected = index + 1; });
  }

  function show(next) {
    canvas = next;
    channel.send((message) => {
      Object.assign(message, canvas);
      delete message.selected;
    });
    paint();
  }

  function change(difference) {
    history = [...history, canvas].slice(-UNDO_STEPS);
    show({ ...canvas, ...difference });
  }

  // After a reload there is no history, and the photo or the last stroke is what there is to undo.
  function goBack() {
    if (history.length) show(history.pop());
    else if (canvas.photo) show({ ...canvas, photo: "" });
    else show({ ...canvas, strokes: canvas.strokes.slice(0, -1) });
  }

  function extend(event) {
    const box = pad.getBoundingClientRect();
    const along = (offset) => Math.round(Math.min(Math.max(offset / box.width, 0), 1) * data.size);
    const point = [along(event.clientX - box.left), along(event.clientY - box.top)];
    if (String(stroke.at(-1)) !== String(point) && stroke.length < room()) stroke.push(point);
    paint();
  }

  function tappedOutline(points) {
    const [x, y] = points[0];
    if (data.outlines.length < 2 || points.some((point) => Math.hypot(point[0] - x, point[1] - y) > TAP_REACH)) return -1;
    return data.outlines.findIndex(({ left, top, right, bottom }) =>
      x > left - data.pen && x < right + data.pen && y > top - data.pen && y < bottom + data.pen);
  }

  pad.onpointerdown = (event) => {
    if (pointer !== null || event.button || showsPicture() || room() <= 0) return;
    pointer = event.pointerId;
    pad.setPointerCapture(pointer);
    stroke = [];
    extend(event);
  };
  pad.onpointermove = (event) => event.pointerId === pointer && extend(event);
  pad.onpointerup = pad.onpointercancel = (event) => {
    if (event.pointerId !== pointer) return;
    const finished = stroke;
    pointer = stroke = null;
    const tapped = tappedOutline(finished);
    if (tapped < 0) return change({ strokes: [...ownStrokes(), finished], example: false, photo: "" });
    select(tapped);
    paint();
  };
  // A browser takes a fast stroke for a fling, and would spend the next tap on stopping it.
  pad.addEventListener("touchmove", (event) => showsPicture() || event.preventDefault(), { passive: false });

  return (latest) => {
    data = latest;
    if (!canvas || channel.idle) {
      const photo = data.backdrop?.id ?? "";
      const drawing = { strokes: data.strokes, example: data.example };
      if (canvas && photo !== canvas.photo) history.push({ ...drawing, photo: canvas.photo });
      canvas = { ...drawing, photo };
    }
    paintOutlines();
    paint();
  };
});

function button(text, onclick) {
  return html("button", { type: "button", onclick }, text);
}
