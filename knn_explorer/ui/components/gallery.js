// Tiles cut from one tall strip of images. They are updated in place, so focus stays put.

const PIXELS_A_REM = 16;

component("gallery", (root, channel) => {
  let latest, strip, selected;

  function makeTile(tag) {
    return html(tag, { class: "tile" },
      html("canvas", { "aria-hidden": "true" }), html("span"), html("small"));
  }

  function tileAt(i, tag) {
    const tile = root.children[i] ?? root.appendChild(makeTile(tag));
    if (tile.localName !== tag) tile.replaceWith(makeTile(tag));
    return root.children[i];
  }

  function paint(canvas, i, total) {
    if (canvas.strip === strip) return;
    canvas.strip = strip;
    set(canvas, { width: strip.width, height: strip.height / total });
    canvas.getContext("2d").drawImage(strip, 0, -i * canvas.height);
  }

  function choose(value) {
    channel.send((message) => { message.value = value; });
    document.querySelector(".st-key-verdict")?.scrollIntoView({ block: "nearest" });
  }

  function draw({ tiles, later, count = tiles.length, changed = {}, size, label, layout, noun }) {
    const every = [...tiles, ...later];
    const style = `--size:${size / PIXELS_A_REM}rem`;
    set(root, { role: "group", "aria-label": label, "data-layout": layout, style });
    while (root.children.length > count) root.lastChild.remove();
    for (let i = 0; i < count; i++) {
      const { caption, detail, wrong, value, selected } = changed[i] ?? every[i];
      const tile = tileAt(i, value === null ? "div" : "button");
      const [canvas, words, small] = tile.children;
      paint(canvas, i, every.length);
      words.textContent = caption;
      small.textContent = detail;
      tile.classList.toggle("wrong", wrong);
      if (value === null) continue;
      set(tile, {
        "aria-pressed": selected,
        "aria-label": noun ? `${noun} ${value}. ${caption}${wrong ? ", a mistake" : ""}` : caption,
        "data-index": noun ? value : null,
        title: noun ? `${noun} ${value}` : null,
        onclick: () => choose(value),
      });
    }
    scrollToSelected();
  }

  // Only where the row scrolls sideways, and only when the selection is new.
  function scrollToSelected() {
    const tile = root.querySelector('[aria-pressed="true"]');
    const name = tile?.title ?? strip?.src;
    if (name === selected) return;
    selected = name;
    root.scrollLeft = tile ? tile.offsetLeft - (root.clientWidth - tile.clientWidth) / 2 : 0;
  }

  return (data) => {
    latest = data;
    if (!data.strip || data.strip === strip?.src) return draw(data);
    const image = new Image();
    image.onload = () => {
      if (latest.strip !== data.strip) return;
      strip = image;
      draw(latest);
    };
    image.src = data.strip;
  };
});
