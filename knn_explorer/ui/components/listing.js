// Source lines, one of them marked as running, above that line's values.

component("listing", (root) => ({ lines, running, values }) => {
  const line = (text, number) =>
    html("div", { "aria-current": number === running ? "step" : null, class: text ? null : "blank" }, text);
  root.replaceChildren(
    html("div", { class: "code", "data-testid": "knn-listing" }, ...lines.map(line)),
    html("div", { class: "code values", "data-testid": "knn-values", hidden: values ? null : "" }, values),
  );
});
