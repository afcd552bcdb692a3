// Takes frames from the camera and sends them, one at a time. Python classifies and keeps them.

const LIVE_MS = 100; // Ten frames a second look live, and leave the server time for others.
const RECORD_MS = 200; // Frames that are closer in time are all but copies.
const UPLOAD = " You can upload photos instead.";
const FAILURES = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it in this site’s settings.",
  NotFoundError: "No camera was found on this device.",
  NotReadableError: "The camera is in use by another program.",
};

function whyNoCamera() {
  if (!window.isSecureContext) return "Browsers withhold the camera on plain HTTP. It needs HTTPS or localhost.";
  if (!navigator.mediaDevices?.getUserMedia) return "This browser offers no camera.";
  return null;
}

component("camera", (root, channel) => {
  let data;
  let stream = null;
  let facing = "user";
  let starts = 0; // Counts starts and stops, so that a late permission is not used after a stop.
  let held = null; // The class and the burst of the button that is down.
  let lastSent = 0;
  let timer;

  const video = html("video", { playsinline: "", "aria-label": "Camera" });
  video.muted = true;
  const still = html("img", { alt: "The photo being classified" });
  const canvas = html("canvas");
  const caption = html("small");
  const power = html("button", { type: "button", onclick: () => (stream ? stop() : start()) });
  const flip = html("button", { type: "button", hidden: "", onclick: flipCamera }, "Flip");
  const buttons = html("div", { class: "classes", role: "group", "aria-label": "Classes" });
  const problem = html("p", { class: "problem", role: "alert" });
  root.append(
    html("div", {}, html("div", { class: "picture" }, video, still), caption),
    html("div", {}, html("div", { class: "toolbar" }, power, flip), buttons),
    problem);
  if (whyNoCamera()) problem.textContent = whyNoCamera() + UPLOAD;

  async function start() {
    const attempt = ++starts;
    try {
      const opened = await navigator.mediaDevices.getUserMedia({ video: { facingMode: facing } });
      if (attempt !== starts) return opened.getTracks().forEach((track) => track.stop());
      video.srcObject = stream = opened;
      stream.getVideoTracks()[0].onended = () => stop("The camera was disconnected.");
      problem.textContent = "";
      timer = setInterval(tick, LIVE_MS / 4);
      refresh();
      await video.play();
      const devices = await navigator.mediaDevices.enumerateDevices();
      flip.hidden = !stream || devices.filter(({ kind }) => kind === "videoinput").length < 2;
    } catch (error) {
      if (attempt === starts) stop(FAILURES[error.name] ?? `The camera did not start: ${error.message}.`);
    }
  }

  function stop(reason) {
    starts++;
    clearInterval(timer);
    stream?.getTracks().forEach((track) => track.stop());
    video.srcObject = stream = held = null;
    flip.hidden = true;
    problem.textContent = reason ? reason + UPLOAD : "";
    refresh();
  }

  function flipCamera() {
    facing = facing === "user" ? "environment" : "user";
    stop();
    start();
  }

  function tick() {
    if (!root.isConnected) return stop(); // The user has left the view.
    const isDue = performance.now() - lastSent >= (held ? RECORD_MS : LIVE_MS);
    if (isDue && channel.idle && !document.hidden) sendFrame();
  }

  function sendFrame() {
    if (video.readyState < video.HAVE_CURRENT_DATA) return;
    const { videoWidth: width, videoHeight: height } = video;
    const square = Math.min(width, height);
    set(canvas, { width: data.side, height: data.side });
    const context = canvas.getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(video, (width - square) / 2, (height - square) / 2, square, square, 0, 0, data.side, data.side);
    const frame = { jpeg: canvas.toDataURL("image/jpeg", 0.9).split(",")[1], ...held };
    lastSent = performance.now();
    channel.send((message) => (message.frames ??= []).push(frame));
  }

  function press(classId) {
    if (!stream || held) return;
    held = { classId, burst: Math.random().toString(36).slice(2) };
    sendFrame(); // At once, so that the shortest tap adds a photo.
    refresh();
  }

  function release() {
    held = null;
    refresh();
  }

  function classButton() {
    const isHoldKey = (event) => event.key === " " || event.key === "Enter";
    const button = html("button", {
      type: "button",
      onpointerdown: (event) => {
        if (event.button) return;
        button.setPointerCapture(event.pointerId);
        press(button.classId);
      },
      onkeydown: (event) => isHoldKey(event) && !event.repeat ? press(button.classId) : undefined,
      onkeyup: release,
      onlostpointercapture: release,
      onblur: () => held?.classId === button.classId && release(),
      oncontextmenu: (event) => event.preventDefault(), // A long touch would open a menu.
    }, html("span"), html("span", { class: "name" }), html("span", { class: "count" }));
    return button;
  }

  function refresh() {
    video.hidden = !stream;
    still.hidden = Boolean(stream) || !data.still;
    if (!still.hidden) still.src = data.still;
    caption.textContent = stream ? "Hold a class to add frames." : data.caption;
    power.textContent = stream ? "Stop camera" : "Start camera";
    power.disabled = Boolean(whyNoCamera());
    while (buttons.children.length > data.classes.length) buttons.lastChild.remove();
    data.classes.forEach(({ id, style, photos }, i) => {
      const button = buttons.children[i] ?? buttons.appendChild(classButton());
      const [shape, name, count] = button.children;
      if (!shape.firstChild) shape.append(marker(style));
      name.textContent = style.name;
      count.textContent = photos;
      button.classId = id;
      button.disabled = !stream;
      set(button, { "aria-label": `Hold to add to ${style.name}`, "aria-pressed": held?.classId === id, "data-photos": photos });
    });
  }

  return (next) => {
    data = next;
    refresh();
  };
});
