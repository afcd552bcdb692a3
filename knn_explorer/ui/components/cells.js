// A row of fields. They stay in place when values arrive, so Tab moves on and no typing is lost.

component("cells", (root, channel) => {
  let built;
  let fields = [];
  const unsent = new Set(); // The fields that are being typed in.

  const field = ([label, , options], place) => {
    const input = options.length
      ? html("select", {}, ...["", ...options].map((text) => html("option", { value: text }, text)))
      : html("input", { type: "text", autocomplete: "off", enterkeyhint: "next" });
    input.oninput = () => unsent.add(input);
    input.onblur = () => unsent.delete(input);
    input.onchange = () => {
      unsent.delete(input);
      channel.send((message) => ((message.typed ??= {})[place] = input.value));
    };
    // Streamlit takes letters such as R and C for its own shortcuts.
    input.onkeydown = (event) => event.stopPropagation();
    fields.push(input);
    return html("label", {}, html("span", { title: label }, label), input);
  };

  return ({ cells, label }) => {
    const shape = JSON.stringify(cells.map(([name, , options]) => [name, options]));
    if (shape !== built) {
      fields = [];
      set(root, { role: "group", "aria-label": label, "data-testid": "knn-cells" });
      root.replaceChildren(...cells.map(field));
      built = shape;
    }
    if (!channel.idle) return; // This payload does not yet hold all that was typed.
    cells.forEach(([, text], place) => {
      const input = fields[place];
      if (!unsent.has(input) && input.value !== text) input.value = text;
    });
  };
});
