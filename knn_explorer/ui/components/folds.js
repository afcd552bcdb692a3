// A row for each round of cross-validation. The part that is held out shows its score.

component("folds", (root) => ({ title, scores }) => {
  const round = (score, held) => html("tr", {},
    html("th", { scope: "row" }, `Round ${held + 1}`),
    ...scores.map((_, part) => (part === held ? html("td", { class: "held" }, score) : html("td", {}, "train"))));
  root.replaceChildren(
    html("table", { "data-testid": "knn-folds" }, html("caption", {}, title), html("tbody", {}, ...scores.map(round))));
});
