// Shows a verdict. The sentence's element stays in place, so screen readers announce changes.

export default component((root) => {
  const badge = html("span", { class: "badge" });
  const sentence = html("p", { class: "sentence", role: "status" });
  const note = html("p", { class: "note" });
  const scores = html("dl", { class: "scores" });
  const bars = html("div", { class: "bars" });
  const table = html("table");
  const list = html("div", { class: "list", tabindex: 0, role: "group", "aria-label": "Neighbors" }, table);
  root.append(html("div", { class: "card" }, badge, html("div", {}, sentence, note)), scores, bars, list);

  const named = (style) => (style.shape ? [marker(style), ` ${style.name}`] : [style.name]);

  function showWinner(style) {
    root.style.setProperty("--winner", style?.color ?? "var(--st-primary-color)");
    const parts = [style?.shape && marker(style), style?.name.length <= 2 && style.name];
    badge.replaceChildren(...parts.filter(Boolean));
    badge.classList.toggle("named", Boolean(badge.textContent));
    badge.hidden = !badge.hasChildNodes();
  }

  function showBars({ bars: votes, styles, upright }) {
    bars.hidden = !votes.length;
    bars.classList.toggle("upright", Boolean(upright));
    bars.replaceChildren(...votes.flatMap(([number, share, text]) => [
      html("span", { class: "name" }, ...named(styles[number])),
      html("span", { class: "track" },
        html("span", { style: `--share:${100 * share}%;background:${styles[number].color}` })),
      html("span", {}, share || !upright ? text : ""),
    ]));
  }

  function showTable({ table: columns, count, styles }) {
    list.hidden = !columns;
    if (!columns) return;
    const heads = Object.keys(columns);
    const cell = (head, value) =>
      html("td", { class: head }, ...(head === "Label" ? named(styles[value]) : [value]));
    const rows = columns.Row.slice(0, count).map((_, rank) =>
      html("tr", {}, html("td", {}, rank + 1), ...heads.map((head) => cell(head, columns[head][rank]))));
    if (count > rows.length) {
      rows.push(html("tr", {}, html("td", { colspan: heads.length + 1 }, `and ${count - rows.length} more`)));
    }
    table.replaceChildren(
      html("thead", {}, html("tr", {}, html("th", { "aria-label": "Neighbor" }, "#"),
        ...heads.map((head) => html("th", { class: head }, head)))),
      html("tbody", {}, ...rows));
  }

  return (data) => {
    set(sentence, {
      "data-testid": data.main ? "knn-verdict" : "knn-second-verdict",
      "data-prediction": data.prediction,
    });
    if (sentence.textContent !== data.sentence) sentence.textContent = data.sentence;
    note.textContent = data.note;
    scores.hidden = !data.scores.length;
    scores.replaceChildren(...data.scores.map(([title, value]) =>
      html("div", {}, html("dt", {}, title), html("dd", {}, value))));
    showWinner(data.styles?.[data.winner]);
    showBars(data);
    showTable(data);
  };
});
