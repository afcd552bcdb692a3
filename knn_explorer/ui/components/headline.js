// A line of text with a bold lead.

component("headline", (root) => {
  const [lead, rest] = [html("strong"), html("span")];
  root.append(html("p", {}, lead, " ", rest));
  return (data) => {
    lead.textContent = data.lead;
    rest.textContent = data.rest;
  };
});
