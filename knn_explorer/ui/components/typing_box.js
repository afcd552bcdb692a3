// A text box. While an answer is on its way, what the user has typed since is left alone.

component("typing_box", (root, channel) => {
  const box = html("input", { type: "text", autocomplete: "off", dir: "auto", oninput: report });
  const examples = html("div", { class: "toolbar", role: "group", "aria-label": "Examples" });
  root.append(box, examples);

  function report() {
    channel.send((message) => { message.text = box.value; });
    markExample();
  }

  function markExample() {
    for (const button of examples.children) set(button, { "aria-pressed": button.value === box.value });
  }

  function exampleButton([title, value]) {
    const onclick = () => {
      box.value = value;
      report();
    };
    return html("button", { type: "button", value, onclick }, title);
  }

  return (data) => {
    set(box, { "aria-label": data.label, placeholder: data.label, maxlength: data.longest });
    box.readOnly = data.fixed;
    if (channel.idle && box.value !== data.text) box.value = data.text;
    if (examples.children.length !== data.examples.length) {
      examples.replaceChildren(...data.examples.map(exampleButton));
    }
    examples.hidden = !data.examples.length;
    markExample();
  };
});
