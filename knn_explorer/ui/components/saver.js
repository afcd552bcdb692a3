// Hands the keeper the outcome of a run. A fragment cannot reach the keeper, so each has a saver.

export default component(() => (data) => {
  tab.outcome = data;
  announce("outcome");
});
