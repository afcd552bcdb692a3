// Paints the plane: the backdrop on a canvas, and the overlay as SVG above it.

const WIDTH = 8000;
const HEIGHT = 6000;

const toPlace = ([left, right, bottom, top], [x, y]) =>
  [((x - left) / (right - left)) * WIDTH, ((top - y) / (top - bottom)) * HEIGHT];
const through = (places) => (places.length ? `M${places.join("L")}` : "");
const pointSize = (count, width) =>
  Math.max(2, Math.min(11, 58 / Math.sqrt(count)) * Math.sqrt(width / 640));

function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = power * [5, 2, 1].find((m) => (high - low) / (m * power) >= 3.9);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 },
    (_, i) => Number(((first + i) * step).toPrecision(12)));
}

function paintAxes(pen, { bounds, axes }, width, height, theme) {
  const scale = width / WIDTH;
  pen.font = `13px ${theme.fontFamily}`;
  pen.fillStyle = theme.color;
  const mark = (text, rule, x, y, fits) => {
    pen.globalAlpha = 0.07;
    pen.fillRect(...rule);
    pen.globalAlpha = 0.75;
    if (fits) pen.fillText(text, x, y);
  };
  for (const value of ticks(bounds[0], bounds[1])) {
    const x = toPlace(bounds, [value, 0])[0] * scale;
    mark(value, [x, 0, 1, height], x + 3, height - 5, x > 24 && x < width - 24);
  }
  for (const value of ticks(bounds[2], bounds[3])) {
    const y = toPlace(bounds, [0, value])[1] * scale;
    mark(value, [0, y, width, 1], 5, y - 3, y > 40 && y < height - 16);
  }
  pen.font = `600 14px ${theme.fontFamily}`;
  pen.fillText(axes[1], 8, 18);
  pen.fillText(axes[0], width - 8 - pen.measureText(axes[0]).width, height - 22);
  pen.globalAlpha = 1;
}

function paintBackdrop(canvas, backdrop, image) {
  const width = canvas.clientWidth;
  const height = (width * HEIGHT) / WIDTH;
  if (!width) return;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  const theme = getComputedStyle(canvas);
  const scale = width / WIDTH;
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (image) {
    // The centers of the corner pixels lie on the corners of the plane.
    pen.drawImage(image, 0.5, 0.5, image.width - 1, image.height - 1, 0, 0, width, height);
  }
  paintAxes(pen, backdrop, width, height, theme);

  // Each class is drawn once and then stamped, which keeps thousands of points quick.
  const size = pointSize(backdrop.points.length, width) * devicePixelRatio;
  const half = Math.ceil(size * 1.6);
  const stamps = backdrop.styles.map(({ shape, color }) => {
    const stamp = new OffscreenCanvas(2 * half, 2 * half);
    const ink = Object.assign(stamp.getContext("2d"), {
      fillStyle: color, strokeStyle: theme.backgroundColor, lineWidth: 0.4, lineJoin: "round",
    });
    ink.setTransform(size, 0, 0, size, half, half);
    ink.stroke(new Path2D(shape));
    ink.fill(new Path2D(shape));
    return stamp;
  });
  pen.save();
  pen.resetTransform();
  const zoom = scale * devicePixelRatio;
  backdrop.points.forEach(([x, y], row) =>
    pen.drawImage(stamps[backdrop.labels[row]], x * zoom - half, y * zoom - half));
  pen.restore();

  pen.lineJoin = "round";
  for (const [places, color, dashed] of backdrop.curves) {
    pen.setLineDash(dashed ? [7, 6] : []);
    pen.lineWidth = dashed ? 2 : 3;
    pen.strokeStyle = color;
    pen.stroke(new Path2D(through(places.map(([x, y]) => [x * scale, y * scale]))));
  }
}

function paintOverlay(layer, backdrop, data, width) {
  const unit = WIDTH / (width || WIDTH);
  const size = pointSize(backdrop.points.length, width) * unit;
  const from = data.query && toPlace(backdrop.bounds, data.query);
  const ring = (row, r) => {
    const [x, y] = backdrop.points[row];
    return `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  };
  // Thousands of lines would be one smear, so only an even sample of them is drawn.
  const stride = Math.ceil(data.linked.length / 300);
  const lines = backdrop.styles.map(() => "");
  data.linked.forEach((row, rank) => {
    if (rank % stride === 0) lines[backdrop.labels[row]] += through([from, backdrop.points[row]]);
  });
  const tags = [];
  for (const [row, text] of data.tags) {
    const [x, y] = backdrop.points[row];
    const overprints = (other) =>
      Math.abs(other.x - x) < 9 * unit * text.length && Math.abs(other.y - y) < 14 * unit;
    if (!tags.some(overprints)) tags.push({ x, y, text });
  }
  const few = data.linked.length <= 30;
  layer.replaceChildren(
    svg("path", { class: "ball", d: data.outline.length ? `${through(data.outline)}z` : "" }),
    ...lines.map((d, label) =>
      svg("path", { d, stroke: backdrop.styles[label].color, "stroke-width": few ? 2.5 : 0.8 })),
    svg("path", { class: "rings", d: data.ringed.map((row) => ring(row, size * 1.75)).join("") }),
    ...tags.map(({ x, y, text }) => svg("text", { x, y: y - size * 1.7, "font-size": 15 * unit }, text)),
  );
}
