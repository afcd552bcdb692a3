// A slider that reports while it is dragged. Python chooses its stops and their places.

const PAGE_OF_STOPS = 5; // How far Page Up and Page Down go.
const HOLD_MS = 450; // A stepper button that is held repeats after this long,
const REPEAT_MS = 70; // and then this often.
const DIRECTIONS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

component("slider", (root, channel) => {
  let data, stops, value, repeatTimer;

  const name = html("span", { class: "name" });
  const shown = html("span", { class: "value" });
  const track = html("div", { class: "track" }, html("div", { class: "thumb" }));
  const slider = html("div", { class: "slider", role: "slider" }, track);
  const [fewer, more] = [stepButton(-1, "−"), stepButton(1, "+")];
  const caption = html("div", { class: "caption", "aria-hidden": "true" }, name, shown);
  root.append(fewer, html("div", { class: "middle" }, caption, slider), more);

  // The next message would stop a run that has not yet drawn the rest of the page.
  channel.waitsForRunEnd = true;
  channel.onIdle = () => {
    preview(data.control, null);
    show(data.value);
  };

  // A chart's cursor can be dragged in the thumb's place.
  const takeChoice = ({ detail }) => {
    if (!root.isConnected) tab.removeEventListener("choose", takeChoice);
    else if (detail.control === data.control) choose(detail.value);
  };
  tab.addEventListener("choose", takeChoice);

  const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

  // The first stop at the value or, if a stepper or a link has left it between two, above it.
  function stopIndex() {
    const exact = stops.findIndex((stop) => stop.value === value);
    return exact >= 0 ? exact : Math.max(0, stops.findIndex((stop) => stop.value > value));
  }

  function choose(next) {
    if (next === value) return;
    show(next);
    preview(data.control, next);
    channel.send((message) => { message.value = next; });
  }

  function skip(count) {
    const index = stopIndex();
    const isBetween = stops[index].value !== value;
    const next = index + count - (isBetween && count > 0 ? 1 : 0);
    choose(stops[clamp(next, 0, stops.length - 1)].value);
  }

  function step(direction) {
    if (data.stepper) choose(clamp(value + direction, stops[0].value, stops.at(-1).value));
    else skip(direction);
  }

  function stepButton(direction, sign) {
    let hasRepeated = false;
    const repeat = () => {
      hasRepeated = true;
      const before = value;
      step(direction);
      if (value !== before) repeatTimer = setTimeout(repeat, REPEAT_MS);
    };
    const stop = () => clearTimeout(repeatTimer);
    return html("button", {
      type: "button",
      tabindex: -1, // The keyboard has the arrow keys.
      onpointerdown: () => {
        stop();
        hasRepeated = false;
        repeatTimer = setTimeout(repeat, HOLD_MS);
      },
      onpointerup: stop,
      onpointerleave: stop,
      onpointercancel: stop,
      oncontextmenu: (event) => event.preventDefault(),
      onclick: () => hasRepeated || step(direction),
    }, sign);
  }

  function follow(event) {
    const box = track.getBoundingClientRect();
    const gap = (stop) => Math.abs(box.left + stop.place * box.width - event.clientX);
    choose(stops.reduce((best, stop) => (gap(stop) < gap(best) ? stop : best)).value);
  }

  slider.onpointerdown = (event) => {
    if (event.button) return;
    slider.setPointerCapture(event.pointerId);
    follow(event);
  };
  slider.onpointermove = (event) => {
    if (slider.hasPointerCapture(event.pointerId)) follow(event);
  };
  slider.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in DIRECTIONS) step(DIRECTIONS[event.key]);
    else if (event.key === "PageUp") skip(PAGE_OF_STOPS);
    else if (event.key === "PageDown") skip(-PAGE_OF_STOPS);
    else if (event.key === "Home") choose(stops[0].value);
    else if (event.key === "End") choose(stops.at(-1).value);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  function show(next) {
    value = next;
    const index = stopIndex();
    let { place, title } = stops[index];
    if (stops[index].value !== value) {
      const [below, above] = [stops[Math.max(0, index - 1)], stops[index]];
      const part = (value - below.value) / (above.value - below.value || 1);
      place = below.place + part * (above.place - below.place);
      title = value.toLocaleString("en");
    }
    const isNumeric = stops.every((stop) => Number.isFinite(Number(stop.value)));
    shown.textContent = title;
    track.style.setProperty("--place", `${100 * place}%`);
    set(slider, {
      "aria-valuemin": isNumeric ? stops[0].value : 0,
      "aria-valuemax": isNumeric ? stops.at(-1).value : stops.length - 1,
      "aria-valuenow": isNumeric ? value : index,
      "aria-valuetext": title,
    });
    fewer.disabled = value === stops[0].value;
    more.disabled = value === stops.at(-1).value;
  }

  return (next) => {
    data = next;
    stops = data.stops.map(([value, place, title]) => ({ value, place, title }));
    name.textContent = data.label;
    fewer.hidden = more.hidden = !data.stepper;
    set(fewer, { "aria-label": `Decrease ${data.label}` });
    set(more, { "aria-label": `Increase ${data.label}` });
    set(root, { title: data.help });
    set(slider, {
      "aria-label": data.label,
      "aria-description": data.help,
      "aria-disabled": stops.length < 2 || null,
      "data-testid": data.testId,
      tabindex: 0,
    });
    show(channel.idle ? data.value : value);
  };
});
