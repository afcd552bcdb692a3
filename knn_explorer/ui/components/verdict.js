// Shows a verdict. The sentence's element stays in place, so screen readers announce changes.

export default component((root) => {
  const badge = html("span", { class: "badge" });
  const sentence = html("p", { class: "sentence", role: "status" });
  const note = html("p", { class: "note" });
  const bars = html("div", { class: "bars" });
  const rows = html("tbody");
  const heads = ["Neighbor", "Row", "Label", "Distance", "Weight"].map((head) => html("th", {}, head));
  const table = html("div", { class: "list", tabindex: 0, role: "group", "aria-label": "Neighbors" },
    html("table", {},
      html("thead", {}, html("tr", {}, ...heads)), rows));
  root.append(html("div", { class: "card" }, badge, html("div", {}, sentence, note)), bars, table);

  const named = (style) => (style.shape ? [marker(style), ` ${style.name}`] : [style]);
  const cell = (...content) => html("td", {}, ...content);

  return (data) => {
    set(sentence, {
      "data-testid": data.main ? "knn-verdict" : "knn-second-verdict",
      "data-prediction": data.prediction,
    });
    if (sentence.textContent !== data.sentence) sentence.textContent = data.sentence;
    note.textContent = data.note;
    root.style.setProperty("--winner", data.winner?.color ?? "var(--st-primary-color)");
    badge.hidden = !data.winner;
    if (data.winner) {
      const short = data.winner.name.length <= 2;
      badge.replaceChildren(marker(data.winner), short ? data.winner.name : "");
    }
    bars.hidden = !data.bars.length;
    bars.classList.toggle("upright", Boolean(data.upright));
    bars.replaceChildren(...data.bars.flatMap(([style, share, text]) => [
      html("span", { class: "name" }, ...named(style)),
      html("span", { class: "track" },
        html("span", { style: `--share:${100 * share}%;background:${style.color}` })),
      html("span", {}, share || !data.upright ? text : ""),
    ]));
    heads[2].textContent = data.winner ? "Label" : "Target";
    table.hidden = !data.rows.length;
    rows.replaceChildren(...data.rows.map(([row, label, distance, weight], rank) =>
      html("tr", {}, cell(rank + 1), cell(row), cell(...named(label)), cell(distance), cell(weight))));
    if (data.more) rows.append(html("tr", {}, html("td", { colspan: 5 }, `and ${data.more} more`)));
  };
});
