// Hands the keeper the outcome of a run. A fragment cannot reach the keeper, so each has a saver.

component("saver", () => (data) => {
  tab.outcome = data;
  announce("outcome");
});
