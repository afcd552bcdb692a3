// A confusion matrix. Right answers and mistakes are each shaded against their own largest count.

const DEEPEST_RIGHT = 0.3; // Opacities, low enough that the text on them stays readable.
const DEEPEST_WRONG = 0.55;
const ROOMY_NAMES = 40; // Characters in all. Longer names are set upright, unless they are few.
const FEW_NAMES = 4;

// Returns the elements that hold the counts, row by row.
function build(root, channel, names, isClickable) {
  const choose = (i, j) => {
    channel.send((message) => Object.assign(message, { true: i, predicted: j }));
    document.querySelector(".st-key-verdict")?.scrollIntoView({ block: "nearest" });
  };
  const makeCell = (i, j) =>
    isClickable ? html("button", { "data-cell": [i, j], onclick: () => choose(i, j) }) : html("span");
  const cells = names.map((_, i) => names.map((_, j) => makeCell(i, j)));
  const isCrowded = names.length > FEW_NAMES && names.join("").length > ROOMY_NAMES;
  const head = (name, scope) => html("th", { scope, title: name }, name);
  set(root, { tabindex: 0, role: "group", "aria-label": "Confusion matrix" });
  root.replaceChildren(html("table", { "data-testid": "knn-matrix", class: isCrowded ? "crowded" : null },
    html("caption", {}, "True class down, prediction across"),
    html("tr", {}, html("td"), ...names.map((name) => head(name, "col"))),
    ...cells.map((row, i) => html("tr", {}, head(names[i], "row"),
      ...row.map((cell, j) => html("td", { class: i === j ? "right" : "wrong" }, cell))))));
  return cells;
}

function showCounts(cells, { counts, names, selected }) {
  const rows = counts ?? [];
  const mostRight = Math.max(1, ...rows.map((row, i) => row[i]));
  const mostWrong = Math.max(1, ...rows.flatMap((row, i) => row.filter((_, j) => i !== j)));
  cells.forEach((row, i) => row.forEach((cell, j) => {
    const count = counts?.[i][j] ?? 0;
    const depth = i === j ? (DEEPEST_RIGHT * count) / mostRight : DEEPEST_WRONG * Math.sqrt(count / mostWrong);
    cell.parentElement.style.setProperty("--depth", `${100 * depth}%`);
    cell.textContent = counts ? count || "·" : "?";
    if (!selected) return;
    cell.disabled = !count;
    set(cell, {
      "aria-label": `True ${names[i]}, predicted ${names[j]}: ${count}`,
      "aria-pressed": i === selected[0] && j === selected[1],
    });
  }));
}

// The table is built anew only for other classes, so a click keeps the keyboard's place.
component("matrix", (root, channel) => {
  let builtFor, cells;
  return (data) => {
    const shape = JSON.stringify([data.names, !data.selected]);
    if (shape !== builtFor) cells = build(root, channel, data.names, Boolean(data.selected));
    builtFor = shape;
    showCounts(cells, data);
  };
});
