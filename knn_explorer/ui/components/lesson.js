// The lesson bar. All text is set as text, since a teacher may have written it.

const FORWARD_KEYS = ["ArrowRight", "PageDown"];
const BACK_KEYS = ["ArrowLeft", "PageUp"];
const DOUBLE_TAP_MS = 400; // Reveal turns into Next, and a second tap is not meant for that.
const POINTING = { k: "Guess this k", query: "Guess this spot" };

// Keeps "k = 1" on one line.
const unbroken = (text) => text.replace(/ ([=×÷]) /g, "\u00a0$1\u00a0");

// frame.css lays the page out by these.
const layOutPage = (isLesson, isPresenting) =>
  set(document.documentElement, { "data-lesson": isLesson || null, "data-presenting": isPresenting || null });

component("lesson", (root, channel) => {
  let data, followTimer;
  let lastTap = -Infinity;

  const send = (news) => channel.send((message) => Object.assign(message, news, { stop: data.stop }));
  const act = (action) => send({ action });
  const forward = () => act(data.revealed ? "next" : "reveal");
  const button = (attributes, ...content) => html("button", { type: "button", ...attributes }, ...content);

  const place = html("p", { class: "place" });
  const roomButton = button({ class: "quiet count", onclick: () => act("room") });
  const stopPresenting = button({ class: "quiet", onclick: () => act("stop presenting") }, "Stop presenting");
  const leave = button({ class: "quiet", onclick: () => act("leave") });
  const question = html("p", { class: "question", "data-testid": "knn-question" });
  const guesses = html("div", { class: "guesses", role: "group", "aria-label": "Your guess" });
  const why = html("p", { class: "why", role: "status", "data-testid": "knn-why" });
  const notice = html("p", { class: "notice", role: "alert" });
  const back = button({ onclick: () => act("back") }, "Back");
  const onward = button({ class: "primary" });
  const comeBack = button({ class: "primary", onclick: () => act("return") });
  const moves = html("div", { class: "moves" }, back, onward, comeBack);
  const top = html("div", { class: "top" }, place, roomButton, stopPresenting, leave);
  const body = html("div", { class: "body" }, question, guesses, why, moves);
  set(root, { role: "region", "aria-label": "Lesson", "data-testid": "knn-lesson" });
  root.append(top, notice, body);

  onward.onclick = ({ timeStamp }) => {
    if (timeStamp - lastTap > DOUBLE_TAP_MS) forward();
    lastTap = timeStamp;
  };

  // A clicker sends Page Down and Page Up. The arrows belong to whatever has the focus, if it
  // uses them.
  function onKey(event) {
    const focus = event.composedPath()[0];
    const isTyping = focus.matches?.("textarea, input, [contenteditable=true]");
    const usesArrows = focus.closest?.("[role=slider], [role=application], [role=radio], [role=grid]");
    if (event.altKey || event.ctrlKey || event.metaKey || isTyping) return;
    if (event.key === "Escape" && data.presenting && !document.querySelector("[role=dialog]")) {
      return act("stop presenting");
    }
    const isOurs = [...FORWARD_KEYS, ...BACK_KEYS].includes(event.key);
    if (!isOurs || !data.steers || data.away || (usesArrows && event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (FORWARD_KEYS.includes(event.key)) forward();
    else act("back");
  }
  channel.onClose = () => {
    removeEventListener("keydown", onKey, true);
    clearTimeout(followTimer);
    if (tab.late.delete(root)) announce("change");
    if (tab.lessonBar === root) layOutPage(false, false); // Unless the next page's bar is here.
  };

  function guessButtons() {
    if (!data.guessWith) {
      return data.choices.map((choice) =>
        button({ "aria-pressed": choice === data.guess, onclick: () => send({ guess: choice }) }, choice));
    }
    const guessed = data.guess && html("span", {}, `Your guess: ${ownGuess()}`);
    return [button({ onclick: () => send({ guess: true }) }, POINTING[data.guessWith]), guessed ?? ""];
  }

  const ownGuess = () =>
    data.guessWith === "k" ? `k = ${data.guess}` : `(${data.guess.replace("_", ", ")})`;

  // After Reveal: the choices with the right one marked, and in a room how many gave each.
  function results() {
    const rows = data.tally ?? data.choices.map((choice) => [choice, null, choice === data.right]);
    const total = rows.reduce((sum, [, students]) => sum + students, 0);
    const chips = rows.filter(([, students, isRight]) => !data.guessWith || students || isRight)
      .map(([guess, students, isRight]) => html("span", {
        class: `result${isRight ? " right" : ""}${guess === data.guess ? " mine" : ""}`,
        style: `--share:${total && (100 * students) / total}%`,
      }, isRight && "✓ ", guess, students !== null && html("b", {}, ` ${students}`)));
    if (data.guessWith && data.guess) chips.push(html("span", {}, `Your guess: ${ownGuess()}`));
    return chips;
  }

  function outcome() {
    if (!data.guess || !data.right || data.guessWith) return "";
    return html("b", {}, data.guess === data.right ? "Right. " : "Not quite. ");
  }

  function roomLine() {
    if (!data.isTeacher) return `Room ${data.room}`;
    const canGuess = data.stop && (data.choices.length || data.guessWith);
    return `Room ${data.room} · ${canGuess ? `${data.guessed} guessed, ` : ""}${data.present ?? 0} here`;
  }

  function draw() {
    const isHere = Boolean(data.stop) && !data.away;
    const isStudent = Boolean(data.room) && !data.isTeacher;
    place.textContent = [data.chapter, data.place].filter(Boolean).join(" · ");
    roomButton.hidden = !data.room;
    roomButton.disabled = isStudent;
    roomButton.textContent = roomLine();
    stopPresenting.hidden = !data.presenting;
    leave.hidden = !data.stop && !isStudent;
    leave.textContent = "Leave";
    set(leave, { "aria-label": isStudent ? "Leave the room" : "Leave the lesson" });
    notice.hidden = !data.notice;
    notice.replaceChildren(data.notice ?? "",
      data.dismissable ? button({ onclick: () => act("dismiss") }, "OK") : "");

    body.hidden = !data.stop;
    question.textContent = unbroken(data.question ?? "");
    guesses.hidden = why.hidden = !isHere;
    const look = JSON.stringify([data.stop, data.revealed, data.guess, data.tally, isHere]);
    if (isHere && look !== guesses.dataset.look) {
      const focused = [...guesses.children].indexOf(guesses.getRootNode().activeElement);
      guesses.replaceChildren(...(data.revealed ? results() : guessButtons()));
      guesses.children[focused]?.focus();
      why.replaceChildren(...(data.revealed ? [outcome(), unbroken(data.why)] : []));
    }
    guesses.dataset.look = look;
    back.hidden = onward.hidden = !isHere || !data.steers;
    back.disabled = data.isFirst;
    onward.textContent = data.revealed ? (data.isLast ? "Finish" : "Next") : "Reveal";
    comeBack.hidden = !data.away;
    comeBack.textContent = isStudent ? "Back to the class" : "Back to the lesson";
    root.classList.toggle("away", !isHere);
    root.classList.toggle("bare", !data.stop && !data.room);
    layOutPage(isHere, data.presenting);
  }

  // The class has moved on. Until its view arrives, the one on screen is marked as stale.
  function follow() {
    clearTimeout(followTimer);
    const isBehind = data.followIn !== undefined;
    if (isBehind) followTimer = setTimeout(() => act("follow"), 1000 * data.followIn);
    if (isBehind) tab.late.add(root);
    else tab.late.delete(root);
    announce("change");
  }

  // A proxy picks the replica by the room in the address, but only when it serves a page.
  function reachReplica() {
    const room = `room=${data.reloadFor}`;
    const loadedAs = performance.getEntriesByType("navigation")[0].name;
    if (!data.reloadFor || loadedAs.includes(room)) return;
    if (location.search.includes(room)) location.reload();
    else setTimeout(reachReplica, 100);
  }

  return (next) => {
    const isNewStop = data && next.stop !== data.stop;
    data = next;
    tab.lessonBar = root;
    addEventListener("keydown", onKey, true);
    draw();
    follow();
    reachReplica();
    if (isNewStop) document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  };
});
