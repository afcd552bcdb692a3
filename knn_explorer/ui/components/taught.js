// A row of taught digits, cut from one tall strip.

export default component((root, channel) => {
  const list = html("ul", { class: "toolbar", "aria-label": "Your lessons" });
  root.append(html("p", {}, "Your lessons"), list);

  function remove(event, id) {
    if (event.detail > 1) return; // The next lesson has moved under the pointer by then.
    channel.send((message) => { (message.removed ??= []).push(id); });
  }

  return ({ strip, lessons }) => {
    root.hidden = !lessons.length;
    list.style.setProperty("--strip", `url(${strip})`);
    const wanted = JSON.stringify(lessons);
    if (list.dataset.lessons === wanted) return;
    list.dataset.lessons = wanted;
    list.replaceChildren(...lessons.map(([id, digit], row) =>
      html("li", { "data-testid": "knn-lesson" },
        html("span", { class: "image", style: `--row:${row}` }),
        html("b", {}, digit),
        html("button", { type: "button", "aria-label": `Remove this ${digit}`, onclick: (event) => remove(event, id) }, "Remove"))));
  };
});
