// Hands the keeper the outcome of a run. A fragment cannot reach the keeper, so each has a saver.

component("saver", () => (data) => {
  // Two runs may be drawn at once, and then their savers are called in the order of the page.
  if (data.session === tab.outcome?.session && data.count < tab.outcome.count) return;
  tab.outcome = data;
  announce("outcome");
});
