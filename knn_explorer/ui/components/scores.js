// A table of scores. Its rows stay in place, so a click keeps the keyboard's focus.

const ARROWS = { helps: "▲", harms: "▼" };

component("scores", (root, channel) => {
  const [head, body] = [html("tr"), html("tbody")];
  const table = html("table", { "data-testid": "knn-scores" }, html("thead", {}, head), body);
  root.append(table);

  function choose(value) {
    channel.send((message) => { message.value = value; });
    document.querySelector(".st-key-verdict")?.scrollIntoView({ block: "nearest" });
  }

  const makeRow = () => html("tr", {}, html("th", { scope: "row" }, html("button", { type: "button" })));
  const makeCell = ([text, effect]) =>
    html("td", { class: effect || null }, effect ? html("small", { role: "img", "aria-label": effect }, ARROWS[effect]) : null, text);

  return ({ label, heads, rows, selected, locked }) => {
    set(table, { "aria-label": label });
    head.replaceChildren(html("td"), ...heads.map((title) => html("th", { scope: "col" }, title)));
    rows.forEach(([value, title, scores], i) => {
      const row = body.children[i] ?? body.appendChild(makeRow());
      const button = row.querySelector("button");
      button.textContent = title;
      button.disabled = locked;
      set(button, { "aria-pressed": value === selected });
      row.onclick = locked ? null : () => choose(value);
      while (row.children.length > 1) row.lastChild.remove();
      row.append(...scores.map(makeCell));
    });
  };
});
