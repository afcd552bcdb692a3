// Shows a verdict. The sentence's element stays in place, so screen readers announce changes.

component("verdict", (root) => {
  const badge = html("span", { class: "badge" });
  const sentence = html("p", { class: "sentence", role: "status" });
  const note = html("p", { class: "note" });
  const scores = html("dl", { class: "scores" });
  const bars = html("div", { class: "bars" });
  const [head, rows, more] = [html("tr"), html("tbody"), html("td")];
  const table = html("table", {}, html("thead", {}, head), rows, html("tfoot", {}, html("tr", {}, more)));
  const list = html("div", { class: "list", tabindex: 0, role: "group", "aria-label": "Neighbors" }, table);
  root.append(html("div", { class: "card" }, badge, html("div", {}, sentence, note)), scores, bars, list);

  const named = (style) => (style.shape ? [marker(style), ` ${style.name}`] : [style.name]);

  let makeRow;
  const drawn = {};
  function ifChanged(part, content, draw) {
    const text = JSON.stringify(content);
    if (drawn[part] !== text) draw();
    drawn[part] = text;
  }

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

  // The rows are made once for a query. A change of k only shows more or fewer of them.
  function makeTable(columns, styles) {
    const heads = Object.keys(columns);
    const cell = (title, value) =>
      html("td", { class: title }, ...(title === "Label" ? named(styles[value]) : [value]));
    makeRow = (rank) =>
      html("tr", {}, html("td", {}, rank + 1), ...heads.map((title) => cell(title, columns[title][rank])));
    set(more, { colspan: heads.length + 1 });
    rows.replaceChildren();
    head.replaceChildren(html("th", { "aria-label": "Neighbor" }, "#"),
      ...heads.map((title) => html("th", { class: title }, title)));
  }

  function showTable({ table: columns, count, styles, ahead }) {
    list.hidden = !columns;
    if (!columns) return;
    list.classList.toggle("steady", Boolean(ahead));
    ifChanged("table", [columns, styles], () => makeTable(columns, styles));
    const wanted = Math.min(count, columns.Row.length);
    while (rows.childElementCount > wanted) rows.lastChild.remove();
    while (rows.childElementCount < wanted) rows.append(makeRow(rows.childElementCount));
    more.hidden = count === wanted;
    more.textContent = `and ${count - wanted} more`;
  }

  return (data) => {
    set(sentence, {
      "data-testid": data.main ? "knn-verdict" : "knn-second-verdict",
      "data-prediction": data.prediction,
    });
    if (sentence.textContent !== data.sentence) sentence.textContent = data.sentence;
    if (note.textContent !== data.note) note.textContent = data.note;
    scores.hidden = !data.scores.length;
    ifChanged("scores", data.scores, () => scores.replaceChildren(...data.scores.map(([title, value]) =>
      html("div", {}, html("dt", {}, title), html("dd", {}, value)))));
    const winner = data.styles?.[data.winner];
    ifChanged("winner", [winner], () => showWinner(winner));
    ifChanged("bars", [data.bars, data.styles, data.upright], () => showBars(data));
    showTable(data);
  };
});
