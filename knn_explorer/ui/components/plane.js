// The plane's pointer, keys and toolbar. It reports positions; Python works out what they mean.

const TOOLS = { query: "Ask", add: "Add", move: "Move", label: "Relabel", erase: "Erase" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const REACH = 22; // Pixels from which a finger or a mouse picks a point.

component("plane", (root, channel) => {
  let data, backdrop, backdropId, backdropText, images, shown, size, theme;
  let tool = "query";
  let label = 0;
  let query = null; // Kept here too, so that the marker never waits for the server.
  let cursor = null; // Where the keyboard would use an editing tool.
  let gesture = null;

  const regions = html("canvas", { class: "regions" });
  const canvas = html("canvas", { class: "points" });
  const overlay = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" });
  const pin = html("div", { class: "pin" }, html("span", {}, "?"));
  const legend = html("div", { class: "legend" });
  const crosshair = html("div", { class: "crosshair" });
  const surface = html("div", { class: "plane" }, regions, canvas, overlay, pin, crosshair);
  const button = (onclick, ...content) => html("button", { type: "button", onclick }, ...content);
  const tools = Object.entries(TOOLS).map(([name, title]) =>
    button(() => { tool = name; gesture = null; refreshToolbar(); placeMarkers(); }, title));
  const undo = button(() => report(begin("undo", [0, 0])), "Undo");
  const reset = button(() => report(begin("reset", [0, 0])), "Reset");
  const classes = html("div", { class: "toolbar classes", role: "group", "aria-label": "Class" });
  const toolbar = html("div", { class: "toolbar", role: "group", "aria-label": "Tools" },
    ...tools, html("span", { class: "gap" }), undo, reset);
  root.append(toolbar, html("div", { class: "stage" }, surface, classes), legend);

  const send = (change) => channel.send((message) => {
    message.backdrop = backdropId ?? null;
    change(message);
  });

  const sliders = [0, 1].map((number) => new Frames((values) => {
    if (root.isConnected) channel.fetchAhead({ backdrop: backdropId, frames: { [number]: values } });
  }));

  let gestures = 0;
  function begin(name, at) {
    const [left, right] = backdrop.bounds;
    const reach = (REACH * (right - left)) / surface.clientWidth;
    return { id: `${channel.name}.${++gestures}`, tool: name, start: at, end: at, label, reach };
  }

  function report(step) {
    send((message) => {
      message.gestures = [...(message.gestures ?? []).filter(({ id }) => id !== step.id), step];
    });
  }

  // Keeps a position on the plane, with no more digits than a pointer can choose.
  function tidy([x, y]) {
    const [left, right, bottom, top] = backdrop.bounds;
    const fit = (value, low, high) => {
      const digits = Math.max(0, Math.min(100, Math.ceil(2.5 - Math.log10(high - low))));
      return Number(Math.min(Math.max(value, low), high).toFixed(digits));
    };
    return [fit(x, left, right), fit(y, bottom, top)];
  }

  function moveTo(at) {
    if (tool === "query") {
      query = data.horizontal ? [at[0], query[1]] : at;
      send((message) => { message.query = query; });
    } else {
      cursor = at;
      if (gesture) report((gesture = { ...gesture, end: at }));
    }
    placeMarkers();
  }

  function press(at) {
    if (tool !== "query") gesture = begin(tool, at);
    moveTo(at);
    if (tool !== "move") gesture = null;
  }

  function pointed(event) {
    const box = surface.getBoundingClientRect();
    const [left, right, bottom, top] = backdrop.bounds;
    return tidy([
      left + ((event.clientX - box.left) / box.width) * (right - left),
      top - ((event.clientY - box.top) / box.height) * (top - bottom),
    ]);
  }

  surface.onpointerdown = (event) => {
    if (!data.live || !backdrop || event.button) return;
    surface.setPointerCapture(event.pointerId);
    press(pointed(event));
  };
  surface.onpointermove = (event) => {
    const dragging = surface.hasPointerCapture(event.pointerId);
    if (dragging && (tool === "query" || gesture)) moveTo(pointed(event));
  };
  surface.onlostpointercapture = () => {
    gesture = null;
    placeMarkers();
  };
  surface.onkeydown = (event) => {
    const at = tool === "query" ? query : (cursor ?? query);
    if (event.key in ARROWS) {
      const [left, right, bottom, top] = backdrop.bounds;
      const [dx, dy] = ARROWS[event.key].map((way) => way * (event.shiftKey ? 5 : 1));
      moveTo(tidy([at[0] + (dx * (right - left)) / 80, at[1] + (dy * (top - bottom)) / 60]));
    } else if (event.key === "Enter" || event.key === " ") {
      if (gesture) surface.onlostpointercapture();
      else press(at);
    } else return;
    event.preventDefault();
  };

  function placeMarkers() {
    for (const [node, at] of [[pin, query], [crosshair, tool !== "query" && (cursor ?? query)]]) {
      node.hidden = !at;
      if (!at) continue;
      const [x, y] = toPlace(backdrop.bounds, at);
      node.style.left = `${(100 * x) / WIDTH}%`;
      node.style.top = `${(100 * y) / HEIGHT}%`;
    }
    crosshair.classList.toggle("holding", Boolean(gesture));
    set(surface, { "data-query": query?.join(",") });
  }

  function refreshToolbar() {
    toolbar.hidden = data.edits === null;
    undo.disabled = reset.disabled = !data.edits;
    Object.keys(TOOLS).forEach((name, i) => set(tools[i], { "aria-pressed": name === tool }));
    classes.hidden = tool !== "add" && tool !== "label";
    if (classes.hidden) return;
    const offered = backdrop.styles.slice(0, Math.max(label - 1, ...backdrop.labels) + 2);
    const names = offered.map(({ name }) => name).join();
    if (classes.dataset.names !== names) {
      classes.dataset.names = names;
      classes.replaceChildren(...offered.map((style, number) =>
        button(() => { label = number; refreshToolbar(); }, marker(style), ` ${style.name}`)));
    }
    [...classes.children].forEach((chip, i) => set(chip, { "aria-pressed": i === label }));
  }

  function repaintOverlay() {
    if (!size || !data) return;
    paintOverlay(overlay, backdrop, data, size);
    pin.style.setProperty("--turn", `${freeSide(backdrop, data, size)}rad`);
  }

  function repaintBackdrop() {
    if (!size || !backdrop) return;
    paintBackdrop(canvas, backdrop, size, theme);
    set(canvas, { "data-painted": backdropId });
  }

  // The old regions stay until the new ones are decoded.
  let paintings = 0;
  async function repaintRegions() {
    const order = ++paintings;
    const decoded = await Promise.all(shown.map(async (src) => {
      if (!src) return null;
      const image = set(new Image(), { src });
      await image.decode();
      return image;
    }));
    if (order < Number(regions.dataset.painted)) return;
    paintRegions(regions, decoded, theme.color);
    set(regions, { "data-painted": order });
  }

  // Reading sizes and styles stalls the browser, so that is done only when they may have changed.
  function readTheme() {
    const { color, backgroundColor, fontFamily } = getComputedStyle(regions);
    const isNew = color !== theme?.color;
    theme = { color, backgroundColor, fontFamily };
    if (!isNew || !backdrop) return;
    repaintBackdrop();
    repaintRegions();
  }
  readTheme();
  // The canvas takes the text's color by a transition, which ends when the theme has changed.
  regions.ontransitionend = readTheme;
  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width) return;
    size = { width: contentRect.width, rem: parseFloat(getComputedStyle(document.documentElement).fontSize) };
    readTheme();
    repaintBackdrop();
    repaintOverlay();
  }).observe(surface);

  function takeBackdrop(next) {
    ({ backdropId, images } = next);
    if (next.backdrop === backdropText) return;
    backdropText = next.backdrop;
    backdrop = JSON.parse(backdropText);
    legend.replaceChildren(...legendEntries(backdrop));
    repaintBackdrop();
  }

  return (next) => {
    if (next.backdropId !== backdropId) {
      if (!next.backdrop) return send(() => {}); // Says which one is here, to get the new one.
      takeBackdrop(next);
    }
    sliders.forEach((frames, number) => frames.update(next.frames[number], images));
    const [slider, value] = next.frame ?? [];
    const wanted = sliders[slider]?.images.get(value) ?? images;
    if (!shown || wanted.some((src, layer) => src !== shown[layer])) {
      shown = wanted;
      repaintRegions();
    }
    data = next;
    if (data.edits === null) [tool, gesture] = ["query", null]; // A tool never works unseen.
    const isAsking = channel.flying?.query || channel.waiting?.query;
    if (!isAsking || !query) query = data.query;
    else if (data.horizontal) query = [query[0], data.query[1]];
    const keys = data.edits === null ? "" : " With an editing tool, Enter uses it.";
    set(surface, {
      "data-testid": data.query ? "knn-plane" : null,
      "data-bounds": backdrop.bounds.join(","),
      "data-dots": data.dots.length,
      "data-points": backdrop.points.length,
      "aria-label": data.live ? `${data.label} Arrow keys move the marker.${keys}` : data.label,
      role: data.live ? "application" : "img",
      tabindex: data.live ? 0 : null,
    });
    repaintOverlay();
    placeMarkers();
    refreshToolbar();
  };
});
