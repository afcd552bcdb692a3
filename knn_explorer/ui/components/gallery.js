// A grid of tiles cut from one tall strip. Tiles are updated in place, so focus stays put.

export default component((root, channel) => {
  const makeTile = (tag) => html(tag, { class: "tile" },
    html("canvas", { "aria-hidden": "true" }), html("span"), html("small"));
  let latest;

  function draw({ tiles, size, label }, strip) {
    set(root, { role: "group", "aria-label": label, style: `--size:${size}px` });
    while (root.children.length > tiles.length) root.lastChild.remove();
    tiles.forEach(({ caption, detail, wrong, value, selected }, i) => {
      const clickable = value !== null;
      const tile = root.children[i] ?? root.appendChild(makeTile(clickable ? "button" : "div"));
      const [canvas, words, small] = tile.children;
      set(canvas, { width: strip.width, height: strip.height / tiles.length });
      canvas.getContext("2d").drawImage(strip, 0, -i * canvas.height);
      words.textContent = caption;
      small.textContent = detail;
      tile.classList.toggle("wrong", wrong);
      if (!clickable) return;
      set(tile, {
        "aria-pressed": selected,
        "aria-label": `Image ${value}. ${caption}${wrong ? ", a mistake" : ""}`,
        "data-index": value,
        title: `Image ${value}`,
        onclick: () => {
          channel.send((message) => { message.value = value; });
          // On a phone the answer lies below the gallery.
          document.querySelector(".st-key-verdict")?.scrollIntoView({ block: "nearest" });
        },
      });
    });
  }

  return (data) => {
    latest = data;
    if (!data.strip) return draw(data);
    const strip = set(new Image(), { onload: () => data === latest && draw(data, strip) });
    strip.src = data.strip;
  };
});
