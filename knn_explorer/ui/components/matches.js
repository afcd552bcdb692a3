// A list of sentences, in which Python has chosen what to mark.

component("matches", (root) => {
  const list = root.appendChild(html("ol"));

  const item = ({ pieces, style, distance }) => html("li", {},
    html("p", { dir: "auto" }, ...pieces.map((piece, i) => (i % 2 ? html("mark", {}, piece) : piece))),
    html("small", {},
      style && html("span", {}, marker(style), ` ${style.name}`),
      html("span", {}, `distance ${distance}`)));

  return (data) => {
    set(list, { "aria-label": data.label });
    list.replaceChildren(...data.matches.map(item));
  };
});
