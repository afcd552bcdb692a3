// A line chart. The curves are drawn when the data or the size changes, and the cursor on its own.

const DASHES = { solid: null, dash: "9 6", dot: "0.1 6" };
const HEADROOM = 0.06; // The share of the data's range that is left free above and below it.

function roundTicks(low, high, count) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= count);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

function logTicks(low, high, count) {
  const first = Math.floor(Math.log10(low));
  const decades = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, i) => 10 ** (first + i));
  const choices = [[1, 2, 5], [1, 3], [1]].map((factors) => decades
    .flatMap((decade) => factors.map((factor) => factor * decade))
    .filter((value) => value >= low && value <= high));
  return choices.find((ticks) => ticks.length <= count) ?? choices.at(-1);
}

// A tick is a round number, so it is written in full: 37.71 and 37.72 must not both be 37.7.
function written(axis, value, digits = 12) {
  const named = axis.ticks?.find(([at]) => at === value);
  if (named) return named[1];
  if (!axis.percent) return value.toLocaleString("en", { maximumSignificantDigits: digits });
  return value.toLocaleString("en", { style: "percent", maximumFractionDigits: 2 });
}

// Returns an axis's ticks, and the function that gives a value's share of its length.
function fitAxis(axis, values, count, headroom) {
  const [to, from] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const usable = values.map(to).filter(Number.isFinite);
  const least = usable.reduce((a, b) => Math.min(a, b), Infinity);
  const most = usable.reduce((a, b) => Math.max(a, b), -Infinity);
  const start = axis.low === null ? least - headroom * (most - least) : to(axis.low);
  let end = axis.high === null ? most + headroom * (most - start) : to(axis.high);
  if (!(end > start)) end = start + (axis.percent ? 0.1 : 1);
  const slack = 1e-9 * (end - start);
  const [low, high] = [from(start - slack), from(end + slack)];
  const ticks = axis.ticks?.map(([at]) => at) ?? (axis.log ? logTicks : roundTicks)(low, high, count);
  return { ticks: ticks.map((tick) => tick + 0), share: (value) => (to(value) - start) / (end - start) };
}

component("chart", (root) => {
  let data, drawn, place, hovered = null;
  const switchedOff = new Set();

  const legend = html("div", { class: "legend" });
  const still = svg("g");
  const moving = svg("g");
  const picture = svg("svg", { role: "img", "data-testid": "knn-chart" }, still, moving);
  root.append(legend, picture);

  const visible = () => data.series.filter(({ name }) => !switchedOff.has(name));
  const stroke = ({ color, dash }) => ({ class: "curve", stroke: color, "stroke-dasharray": DASHES[dash] });
  const text = (x, y, anchor, content, kind) => svg("text", { x, y, "text-anchor": anchor, class: kind }, content);
  const nearest = (values, pixel) => values.reduce((best, value) =>
    (Math.abs(place.x(value) - pixel) < Math.abs(place.x(best) - pixel) ? value : best));

  function drawLegend() {
    legend.replaceChildren(...data.series.filter(({ name }) => name).map((each) => {
      const onclick = () => {
        if (!switchedOff.delete(each.name)) switchedOff.add(each.name);
        set(button, { "aria-pressed": !switchedOff.has(each.name) });
        drawCurves();
        drawCursor();
      };
      const sample = svg("svg", { viewBox: "0 0 24 8", "aria-hidden": "true" },
        each.dash === "none"
          ? svg("circle", { cx: 18, cy: 4, r: 4, fill: each.color })
          : svg("path", { d: "M2 4H22", ...stroke(each) }));
      const button = html("button", { type: "button", "aria-pressed": !switchedOff.has(each.name), onclick },
        sample, html("span", {}, each.name),
        each.readings && html("b", { "data-series": each.name }));
      return button;
    }));
  }

  function drawCurves() {
    const { width, height } = picture.getBoundingClientRect();
    if (!width || !data.series.length) return;
    const em = parseFloat(getComputedStyle(picture).fontSize);
    const ys = data.series.flatMap(({ y, band }) => [y, ...(band ?? [])].flat());
    const yAxis = fitAxis(data.y, ys, Math.max(3, height / (3.2 * em)), HEADROOM);
    const widest = Math.max(...yAxis.ticks.map((tick) => written(data.y, tick).length));
    const [left, right, top, bottom] = [(1.9 + 0.55 * widest) * em, width - 1.7 * em, 0.6 * em, height - 2.7 * em];
    const xAxis = fitAxis(data.x, data.series.flatMap(({ x }) => x), Math.max(3, (right - left) / (3.2 * em)), 0);
    const x = (value) => left + xAxis.share(value) * (right - left);
    const y = (value) => Math.min(2 * height, bottom - yAxis.share(value) * (bottom - top));
    place = { x, y, top, bottom, left, right, em };
    const path = (xs, heights) => xs.map((at, i) => `${x(at).toFixed(1)} ${y(heights[i]).toFixed(1)}`);

    const yTitle = set(text(-(top + bottom) / 2, em, "middle", data.y.title, "title"), { transform: "rotate(-90)" });
    const parts = [text((left + right) / 2, height - 0.3 * em, "middle", data.x.title, "title"), yTitle];
    for (const tick of yAxis.ticks) {
      parts.push(svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }),
        text(left - 0.4 * em, y(tick) + 0.35 * em, "end", written(data.y, tick)));
    }
    for (const tick of xAxis.ticks) {
      parts.push(svg("path", { class: "grid", d: `M${x(tick)} ${top}V${bottom}` }),
        text(x(tick), bottom + 1.15 * em, "middle", written(data.x, tick)));
    }
    // An inner picture cuts off what leaves the axes.
    const box = { x: 0, y: top - 0.4 * em, width, height: bottom - top + 0.8 * em };
    const inside = svg("svg", { ...box, viewBox: Object.values(box).join(" ") });
    parts.push(inside);
    for (const each of visible().filter(({ band }) => band)) {
      const outline = [...path(each.x, each.band[0]), ...path(each.x, each.band[1]).reverse()];
      inside.append(svg("path", { class: "band", d: `M${outline.join("L")}z`, fill: each.color }));
    }
    for (const each of visible()) {
      const isCloud = each.dash === "none";
      if (!isCloud) inside.append(svg("path", { d: `M${path(each.x, each.y).join("L")}`, ...stroke(each) }));
      if (!each.dots) continue;
      const look = { r: (isCloud ? 0.2 : 0.27) * em, fill: each.color, "fill-opacity": isCloud ? 0.6 : 1 };
      inside.append(...each.x.map((at, i) => svg("circle", { cx: x(at), cy: y(each.y[i]), ...look })));
    }
    for (const [title, at] of data.marks) {
      const side = x(at) > left + 0.6 * (right - left) ? -1 : 1;
      parts.push(svg("path", { class: "mark", d: `M${x(at)} ${top}V${bottom}` }),
        text(x(at) + 0.3 * side * em, bottom - 0.4 * em, side > 0 ? "start" : "end", title, "label"));
    }
    if (data.x.ends) {
      parts.push(text(left + 0.4 * em, top + em, "start", data.x.ends[0], "label"),
        text(right - 0.4 * em, top + em, "end", data.x.ends[1], "label"));
    }
    still.replaceChildren(...parts);
    // A title that is longer than its axis takes the picture's whole height, in smaller type if need be.
    const length = yTitle.getComputedTextLength();
    if (length > top + bottom) set(yTitle, { x: -height / 2, "font-size": em * Math.min(1, height / length) });
  }

  function drawCursor() {
    if (!place) return;
    const at = hovered ?? data.cursor ?? null;
    set(picture, { "data-cursor": data.cursor });
    const parts = [];
    if (at !== null) {
      parts.push(svg("path", { class: "cursor", d: `M${place.x(at)} ${place.top}V${place.bottom}` }));
    }
    for (const each of at === null ? [] : visible()) {
      const index = each.x.indexOf(at);
      if (index < 0 || place.y(each.y[index]) < place.top - 1) continue;
      const center = { cx: place.x(at), cy: place.y(each.y[index]) };
      parts.push(svg("circle", { class: "at", ...center, r: 0.36 * place.em, fill: each.color }));
    }
    if (hovered !== null) parts.push(text(place.x(at), place.bottom + 1.15 * place.em, "middle", written(data.x, at, Math.abs(at) >= 1000 ? 7 : 3), "label"));
    moving.replaceChildren(...parts);
    for (const reading of legend.querySelectorAll("b")) {
      const each = data.series.find(({ name }) => name === reading.dataset.series);
      reading.textContent = each.readings[each.x.indexOf(at)] ?? "";
    }
  }

  function point(event) {
    if (!place) return;
    const pixel = event.clientX - picture.getBoundingClientRect().left;
    if (data.choices) {
      if (!picture.hasPointerCapture(event.pointerId)) return;
      const at = nearest(data.choices.map(([, x]) => x), pixel);
      announce("choose", { control: data.ahead.control, value: data.choices.find(([, x]) => x === at)[0] });
    } else {
      hovered = nearest(data.series.flatMap(({ x }) => x), pixel);
      drawCursor();
    }
  }
  picture.onpointerdown = (event) => {
    if (event.button) return;
    picture.setPointerCapture(event.pointerId);
    // A finger may be starting to scroll, so it counts only once it moves sideways or lifts.
    if (event.pointerType !== "touch") point(event);
  };
  picture.onpointermove = picture.onpointerup = point;
  picture.onpointerleave = (event) => {
    if (event.pointerType === "touch") return;
    hovered = null;
    drawCursor();
  };
  new ResizeObserver(() => {
    drawCurves();
    drawCursor();
  }).observe(picture);

  return (next) => {
    data = next;
    const look = JSON.stringify([data.series, data.x, data.y, data.marks, data.heights]);
    set(picture, { "aria-label": data.alt, class: data.choices ? "plot chooses" : "plot" });
    if (look !== drawn) {
      drawn = look;
      hovered = null;
      root.style.setProperty("--height", `${data.heights[0]}rem`);
      root.style.setProperty("--phone-height", `${data.heights[1]}rem`);
      drawLegend();
      drawCurves();
    }
    drawCursor();
  };
});
