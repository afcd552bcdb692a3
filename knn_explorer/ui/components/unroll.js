// An image whose rows fly, one after another, into a single line. A pixel that is pointed at is
// marked in both, and the numbers around it are written out.

const ROW_MS = 110; // Between one row's start and the next one's.
const FLIGHT_MS = 700;
const AROUND = 4; // So many numbers are written on each side of the marked one.

const gray = (level) => `rgb(${level} ${level} ${level})`;

function pixels(numbers, width, attributes = {}) {
  const canvas = html("canvas", { width, height: numbers.length / width, ...attributes });
  const context = canvas.getContext("2d");
  numbers.forEach((level, i) => {
    context.fillStyle = gray(level);
    context.fillRect(i % width, Math.floor(i / width), 1, 1);
  });
  return canvas;
}

component("unroll", (root) => {
  let numbers, width, height;
  const square = html("div", { class: "square" });
  const line = html("div", { class: "line" });
  const [pixelMark, lineMark] = [html("i"), html("i")];
  const list = html("div", { class: "list", "aria-hidden": "true" });
  const says = html("p", { class: "says" });
  const place = html("p");
  const position = html("input", { type: "range", min: 0, "aria-label": "Place in the list" });
  const again = html("button", { type: "button", onclick: play }, "Unroll again");
  const words = html("div", { class: "words" }, says, html("div", { class: "toolbar" }, again));
  set(root, { "data-testid": "knn-unroll" });
  root.append(html("div", { class: "top" }, square, words), html("div", { class: "track" }, line, position), list, place);

  function mark(at) {
    const [row, column] = [Math.floor(at / width), at % width];
    position.value = at;
    set(pixelMark, { style: `left:${(100 * (column + 0.5)) / width}%;top:${(100 * (row + 0.5)) / height}%` });
    set(lineMark, { style: `left:${(100 * (at + 0.5)) / numbers.length}%` });
    const start = Math.min(Math.max(at - AROUND, 0), numbers.length - 2 * AROUND - 1);
    list.replaceChildren(...numbers.slice(start, start + 2 * AROUND + 1).map((level, i) =>
      html("span", {
        class: start + i === at ? "marked" : null,
        style: `background:${gray(level)};color:${level < 128 ? "white" : "black"}`,
      }, level)));
    place.textContent = `Row ${row + 1}, column ${column + 1} is number ${at + 1} of ${numbers.length}. Its value is ${numbers[at]}.`;
    set(position, { "aria-valuetext": place.textContent });
  }

  function pointAt(event) {
    const box = square.getBoundingClientRect();
    const cell = (share, count) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    mark(cell((event.clientY - box.top) / box.height, height) * width + cell((event.clientX - box.left) / box.width, width));
  }

  function play() {
    const rows = [...line.querySelectorAll("canvas")];
    for (const row of rows) row.getAnimations().forEach((animation) => animation.cancel());
    const from = square.getBoundingClientRect();
    rows.forEach((row, i) => {
      const to = row.getBoundingClientRect();
      const move = `translate(${from.left - to.left}px, ${from.top + (i * from.height) / height - to.top}px)`;
      const inSquare = `${move} scale(${from.width / to.width}, ${from.height / height / to.height})`;
      const timing = { delay: i * ROW_MS, duration: FLIGHT_MS, easing: "ease-in-out", fill: "backwards" };
      row.animate({ transform: [inSquare, "none"] }, timing);
    });
  }

  square.onpointerdown = square.onpointermove = pointAt;
  position.oninput = () => mark(position.valueAsNumber);
  position.onkeydown = (event) => event.stopPropagation(); // The arrow keys also turn a lesson's pages.

  // It plays once for each image, when it has come into view.
  const observer = new IntersectionObserver((entries) => {
    if (!entries.at(-1).isIntersecting) return;
    observer.disconnect();
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
  });

  return (data) => {
    if (String(data.numbers) === String(numbers)) return;
    ({ numbers, width } = data);
    height = numbers.length / width;
    const rows = Array.from({ length: height }, (_, i) => numbers.slice(i * width, (i + 1) * width));
    square.replaceChildren(pixels(numbers, width, { role: "img", "aria-label": "The image" }), pixelMark);
    line.replaceChildren(...rows.map((row) => pixels(row, width)), lineMark);
    says.replaceChildren(html("strong", {}, `${height} rows of ${width} pixels make one list of ${numbers.length} numbers.`),
      " Black is 0 and white is 255. To kNN, the list is one point.");
    position.max = numbers.length - 1;
    mark(data.first);
    observer.observe(line);
    // On a phone, the switch that brought it lies far below.
    if (root.getBoundingClientRect().top < 0) root.scrollIntoView({ block: "center" });
  };
});
