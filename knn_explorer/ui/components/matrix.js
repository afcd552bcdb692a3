// A confusion matrix. Right answers and mistakes are each shaded against their own largest count.

function build(root, channel, { counts, names, selected }) {
  const largest = (right) =>
    Math.max(1, ...counts.flatMap((row, i) => row.filter((_, j) => (i === j) === right)));
  const [mostRight, mostWrong] = [largest(true), largest(false)];
  const cell = (count, i, j) => {
    const depth = i === j ? (0.3 * count) / mostRight : 0.55 * Math.sqrt(count / mostWrong);
    const pick = () => channel.send((message) => Object.assign(message, { true: i, predicted: j }));
    const label = `True ${names[i]}, predicted ${names[j]}: ${count}`;
    return html("td", { class: i === j ? "right" : "wrong", style: `--depth:${100 * depth}%` },
      selected && count
        ? html("button", { "aria-label": label, "data-cell": [i, j], onclick: pick }, count)
        : count || "·");
  };
  const crowded = names.length > 4 && names.join("").length > 40;
  const head = (name, scope) => html("th", { scope, title: name }, name);
  set(root, { tabindex: 0, role: "group", "aria-label": "Confusion matrix" });
  root.replaceChildren(html("table", { "data-testid": "knn-matrix", class: crowded ? "crowded" : null },
    html("caption", {}, "True class down, prediction across"),
    html("tr", {}, html("td"), ...names.map((name) => head(name, "col"))),
    ...counts.map((row, i) =>
      html("tr", {}, head(names[i], "row"), ...row.map((count, j) => cell(count, i, j))))));
}

// The table is rebuilt only when its numbers change, so a click keeps the keyboard's place.
export default component((root, channel) => {
  let built;
  return (data) => {
    const content = JSON.stringify([data.counts, data.names]);
    if (content !== built) build(root, channel, data);
    built = content;
    for (const button of root.querySelectorAll("button")) {
      set(button, { "aria-pressed": button.dataset.cell === data.selected.join() });
    }
  };
});
