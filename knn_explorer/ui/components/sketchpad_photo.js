
// The page has a file uploader out of sight. These work it from the canvas's own buttons.

const photoField = ({ key }) => document.querySelector(`.st-key-${key} input[type=file]`);

function pickPhoto(photoInput, fromCamera) {
  // Phones offer their camera for "image/*", and open it at once for "capture".
  const field = photoField(photoInput);
  if (field) set(field, { accept: "image/*,.heic,.heif", capture: fromCamera ? "environment" : null }).click();
}

// The uploader would refuse a large file without telling the page, whose old answer would stay.
function watchPhotoSize(root, photoInput, onTooLarge) {
  document.addEventListener("change", function check(event) {
    if (!root.isConnected) return document.removeEventListener("change", check, true);
    const file = event.target === photoField(photoInput()) && event.target.files[0];
    if (!file || file.size <= photoInput().max_bytes) return;
    event.stopPropagation();
    event.target.value = "";
    onTooLarge(file.name);
  }, true);
}
