// Bars in a table, so that a screen reader gets the same figures.

component("bars", (root) => ({ title, rows, series }) => {
  const swatch = (color, share) => html("i", { style: `background:${color};--share:${share}` });
  const bar = ([name, color, values], row) => html("div", { role: "img", "aria-label": `${name}: ${values[row][1]}` },
    swatch(color, values[row][0]), values[row][1]);
  root.replaceChildren(html("table", { "data-testid": "knn-bars" },
    html("caption", {}, html("span", {}, title), ...series.map(([name, color]) => html("span", {}, swatch(color, 0), name))),
    html("tbody", {}, ...rows.map((name, row) =>
      html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, ...series.map((each) => bar(each, row))))))));
});
