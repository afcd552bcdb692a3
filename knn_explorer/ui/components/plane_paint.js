// Paints the plane: the backdrop on two canvases, and the overlay as SVG above it.

const WIDTH = 8000;
const HEIGHT = 6000;

const MISTAKE = "#E5484D";
const MAX_LINES = 100; // More would be one smear, so only an even sample of them is drawn.
const FEW_NEIGHBORS = 30;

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

function paintAxes(pen, { bounds, axes }, width, height, rem, theme) {
  const scale = width / WIDTH;
  const em = rem * (width < 420 ? 0.85 : 1.05);
  pen.font = `${em}px ${theme.fontFamily}`;
  pen.fillStyle = theme.color;
  const mark = (text, rule, x, y, fits) => {
    pen.globalAlpha = 0.07;
    pen.fillRect(...rule);
    pen.globalAlpha = 0.85;
    if (fits) pen.fillText(text, x, y);
  };
  for (const value of ticks(bounds[0], bounds[1])) {
    const x = toPlace(bounds, [value, 0])[0] * scale;
    mark(value, [x, 0, 1, height], x + 3, height - 5, x > 2 * em && x < width - 2 * em);
  }
  for (const value of ticks(bounds[2], bounds[3])) {
    const y = toPlace(bounds, [0, value])[1] * scale;
    mark(value, [0, y, width, 1], 5, y - 3, y > 2.6 * em && y < height - 1.2 * em);
  }
  pen.font = `600 ${em}px ${theme.fontFamily}`;
  pen.fillText(axes[1], 8, 1.2 * em);
  pen.fillText(axes[0], width - 8 - pen.measureText(axes[0]).width, height - 1.6 * em);
  pen.globalAlpha = 1;
}

// Each class is drawn once and then stamped, which keeps thousands of points quick.
function paintPoints(pen, places, labels, styles, size, zoom, draw) {
  const half = Math.ceil(size * 2.2);
  const stamps = styles.map(({ shape, color }) => {
    const stamp = new OffscreenCanvas(2 * half, 2 * half);
    const ink = Object.assign(stamp.getContext("2d"), { lineJoin: "round" });
    ink.setTransform(size, 0, 0, size, half, half);
    draw(ink, new Path2D(shape), color);
    return stamp;
  });
  places.forEach(([x, y], row) => pen.drawImage(stamps[labels[row]], x * zoom - half, y * zoom - half));
}

function paintAllPoints(pen, { points, labels, styles, faded, tested }, width, theme) {
  const zoom = (width / WIDTH) * devicePixelRatio;
  const solid = (ink, shape, color) => {
    Object.assign(ink, { fillStyle: color, strokeStyle: theme.backgroundColor, lineWidth: 0.4 });
    ink.stroke(shape);
    ink.fill(shape);
  };
  const hollow = (ink, shape, color) => {
    Object.assign(ink, { fillStyle: theme.backgroundColor, strokeStyle: color, lineWidth: 0.45 });
    ink.fill(shape);
    ink.stroke(shape);
  };
  const ringed = (ink, shape, color) => {
    hollow(ink, shape, color);
    Object.assign(ink, { strokeStyle: MISTAKE, lineWidth: 0.55 }).arc(0, 0, 1.85, 0, 2 * Math.PI);
    ink.stroke();
  };
  pen.save();
  pen.resetTransform();
  pen.globalAlpha = faded ? 0.3 : 1;
  paintPoints(pen, points, labels, styles, pointSize(points.length, width) * devicePixelRatio, zoom, solid);
  pen.globalAlpha = 1;
  if (tested) {
    const [places, truth, wrong] = tested;
    const size = 0.9 * pointSize(places.length, width) * devicePixelRatio;
    const mistakes = (list) => list.filter((_, row) => wrong[row]);
    paintPoints(pen, places, truth, styles, size, zoom, hollow);
    paintPoints(pen, mistakes(places), mistakes(truth), styles, size, zoom, ringed);
  }
  pen.restore();
}

// The regions have a canvas of their own, at their own size, so a new k repaints very little.
function paintRegions(canvas, [image, boundary], color) {
  const { width, height } = image ?? boundary ?? { width: 2, height: 2 };
  Object.assign(canvas, { width, height });
  // The centers of the corner pixels lie on the corners of the plane.
  canvas.style.scale = `${width / (width - 1)} ${height / (height - 1)}`;
  const pen = canvas.getContext("2d");
  if (boundary) {
    pen.drawImage(boundary, 0, 0, width, height);
    pen.globalCompositeOperation = "source-in";
    pen.fillStyle = color;
    pen.fillRect(0, 0, width, height);
  }
  pen.globalCompositeOperation = "destination-over";
  if (image) pen.drawImage(image, 0, 0);
}

function paintBackdrop(canvas, backdrop, { width, rem }, theme) {
  const height = (width * HEIGHT) / WIDTH;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  const scale = width / WIDTH;
  pen.scale(devicePixelRatio, devicePixelRatio);
  paintAxes(pen, backdrop, width, height, rem, theme);
  paintAllPoints(pen, backdrop, width, theme);

  pen.lineJoin = "round";
  for (const [places, color, dashed] of backdrop.curves) {
    pen.setLineDash(dashed ? [9, 6] : []);
    pen.lineWidth = 3;
    pen.strokeStyle = color === "ink" ? theme.color : color;
    pen.stroke(new Path2D(through(places.map(([x, y]) => [x * scale, y * scale]))));
  }
}

const circle = ([x, y], r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

// The two gaps between the query and a point, as the legs of a right triangle.
function paintLegs([x0, y0], [x1, y1], [across, up], em) {
  const label = (x, y, anchor, text) =>
    svg("text", { x, y, "font-size": 1.15 * em, style: `text-anchor:${anchor}` }, text);
  return [
    svg("path", { class: "legs", d: `M${x0} ${y0}H${x1}V${y1}` }),
    label((x0 + x1) / 2, y0 + (y1 < y0 ? 1.4 : -0.6) * em, "middle", across),
    label(x1 + (x1 < x0 ? -0.7 : 0.7) * em, (y0 + y1) / 2 + 0.4 * em, x1 < x0 ? "end" : "start", up),
  ];
}

function paintOverlay(layer, backdrop, data, { width, rem }) {
  const unit = WIDTH / width;
  const em = rem * unit;
  const size = pointSize(backdrop.points.length, width) * unit;
  const from = data.query && toPlace(backdrop.bounds, data.query);
  const linked = data.linked.slice(0, data.count);
  const rings = data.ringed.slice(0, data.count).map((row) => circle(backdrop.points[row], size * 1.75));
  const outline = data.outline.map((place) =>
    (data.scale === undefined ? place : place.map((at, axis) => from[axis] + data.scale * (at - from[axis]))));
  const stride = Math.ceil(linked.length / MAX_LINES);
  const lines = backdrop.styles.map(() => "");
  linked.forEach((row, rank) => {
    if (rank % stride === 0) lines[backdrop.labels[row]] += through([from, backdrop.points[row]]);
  });
  const tags = [];
  for (const [row, text] of data.tags) {
    const [x, y] = backdrop.points[row];
    const overprints = (other) => Math.abs(other.x - x) < 0.6 * em * text.length && Math.abs(other.y - y) < em;
    if (!tags.some(overprints)) tags.push({ x, y, text });
  }
  const thickness = linked.length <= FEW_NEIGHBORS ? 2.5 : 0.8;
  set(layer, { "data-neighbors": linked.length });
  layer.replaceChildren(
    svg("path", { class: "dots", d: data.dots.map((place) => circle(place, 0.35 * em)).join("") }),
    svg("path", { class: "ball", d: outline.length ? `${through(outline)}z` : "" }),
    ...lines.map((d, label) => svg("path", { d, stroke: backdrop.styles[label].color, "stroke-width": thickness })),
    svg("path", { class: "rings", d: rings.join("") }),
    ...(data.legs ? paintLegs(from, backdrop.points[linked[0]], data.legs, em) : []),
    ...tags.map(({ x, y, text }) => svg("text", { x, y: y - size * 1.7, "font-size": em }, text)),
  );
}

// The marker is a hollow ring, and its "?" stands beside it. Returns the direction, of eight, in
// which that is inside the picture and covers no neighbor (or no point, where none is shown), or
// else stays farthest from them.
function freeSide({ bounds, points }, data, { width, rem }) {
  if (!data.query) return 0;
  const [x, y] = toPlace(bounds, data.query);
  const arm = (1.45 * rem * WIDTH) / width; // As in plane.css.
  const linked = data.linked.slice(0, Math.min(data.count ?? Infinity, FEW_NEIGHBORS)).map((row) => points[row]);
  const near = linked.length ? linked : points.filter(([u, v]) => Math.hypot(u - x, v - y) < 3 * arm);
  const room = (turn) => {
    const [u, v] = [x + arm * Math.cos(turn), y + arm * Math.sin(turn)];
    if (Math.min(u, v, WIDTH - u, HEIGHT - v) < arm / 2) return -1;
    return Math.min(2 * arm, ...near.map((point) => Math.hypot(point[0] - u, point[1] - v)));
  };
  const turns = [-1, -3, 1, 3, -2, 0, 2, 4].map((eighths) => (eighths * Math.PI) / 4);
  return turns.reduce((best, turn) => (room(turn) > room(best) ? turn : best));
}

function legendEntries({ legend, styles, labels }) {
  const entry = (...content) => html("span", {}, ...content);
  return legend.flatMap(([sample, text, color]) => {
    if (sample === "classes") {
      const present = new Set(labels);
      return styles.filter((_, number) => present.has(number)).map((style) => entry(marker(style), style.name));
    }
    const shown = sample === "mistake" ? MISTAKE : color;
    return entry(html("i", { class: sample, style: shown === "ink" ? null : `color:${shown}` }), text);
  });
}
