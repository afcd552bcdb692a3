// The digits to teach with, and the lessons, whose images are cut from one tall strip.

component("teaching", (root, channel) => {
  let data;
  let listed;
  const question = html("p", { id: "question" });
  const digits = Array.from({ length: 10 }, (_, digit) =>
    html("button", { type: "button", role: "radio", onclick: (event) => send(event, data.image, digit) }, digit));
  const choice = html("div", { class: "toolbar", role: "radiogroup", "aria-labelledby": "question" }, ...digits);
  const asking = html("div", {}, question, choice);
  const list = html("ul", { class: "toolbar", "aria-labelledby": "heading" });
  const lessons = html("div", {}, html("p", { id: "heading" }, "Your lessons"), list);
  root.append(asking, lessons);

  function send(event, id, digit) {
    if (event.detail > 1) return; // By a second click, another button may be under the pointer.
    channel.send((message) => { (message.lessons ??= {})[id] = digit; });
  }

  const item = ([id, digit], row) =>
    html("li", { "data-testid": "knn-lesson" },
      html("span", { class: "image", style: `--row:${row}` }),
      html("b", {}, digit),
      html("button", { type: "button", "aria-label": `Remove this ${digit}`, onclick: (event) => send(event, id, null) }, "Remove"));

  return (latest) => {
    data = latest;
    const taught = new Map(data.lessons).get(data.image);
    const isFull = taught === undefined && data.lessons.length >= data.most;
    asking.hidden = data.image === null;
    question.textContent = isFull ? `${data.most} lessons are the most. Remove one to teach another.` : "Wrong? That was a";
    digits.forEach((button, digit) => set(button, { "aria-checked": digit === taught, disabled: isFull ? "" : null }));
    lessons.hidden = !data.lessons.length;
    if (listed === String(data.lessons)) return;
    listed = String(data.lessons);
    list.style.setProperty("--strip", `url(${data.strip})`);
    list.replaceChildren(...data.lessons.map(item));
  };
});
