from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps
from pillow_heif import register_heif_opener

from knn_core.images import prepare_picture, read_picture
from knn_core.images.photo.decoding import MAX_BYTES

SIDE = 400
Y, X = np.indices((SIDE, SIDE)) / SIDE
STROKES = {
    2: [[(2, 22), (14, 4), (36, 0), (54, 14), (52, 40), (0, 100), (64, 100)]],
    4: [[(20, 0), (0, 60), (70, 60)], [(50, 10), (50, 100)]],
    5: [[(8, 0), (6, 42), (36, 38), (58, 58), (54, 86), (30, 100), (0, 90)], [(20, 0), (66, 0)]],
}


def ink(digit, height=200, pen=8, corner=(130, 100)):
    mask = Image.new("L", (SIDE, SIDE))
    for stroke in STROKES[digit]:
        points = np.array(stroke) * height / 100 + corner
        ImageDraw.Draw(mask).line(points.ravel().tolist(), 255, pen, "curve")
    return np.asarray(mask) / 255


def saved(picture, format="PNG", **options):
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(np.rint(255 * picture.clip(0, 1)).astype(np.uint8))
    file = BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def photo(mask, paper=0.85, pen=0.2, light=1.0):
    grain = np.random.default_rng(0).normal(0, 0.015, mask.shape)
    return saved((paper + (pen - paper) * mask) * light + grain, "JPEG", quality=80)


RULED = np.where((Y + 0.06 * X) % 0.1 < 0.005, 0.62, 0.85)
TABLE = np.where((abs(X - 0.5 + 0.2 * (Y - 0.5)) < 0.33) & (abs(Y - 0.5) < 0.42), 0.85, 0.25)
SHADOW = 1 - 0.55 / (1 + np.exp(-80 * (X + 0.3 * Y - 0.65)))
SCENES = {
    "scan": lambda digit: saved(1 - ink(digit)),
    "chalk": lambda digit: photo(ink(digit), paper=0.2, pen=0.8),
    "thin pen": lambda digit: photo(ink(digit, pen=2)),
    "marker": lambda digit: photo(ink(digit, pen=30)),
    "pencil": lambda digit: photo(ink(digit, pen=3), pen=0.65),
    "dark room": lambda digit: photo(ink(digit), light=0.25),
    "shadow": lambda digit: photo(ink(digit), light=SHADOW),
    "small in a corner": lambda digit: photo(ink(digit, 45, 3, (15, 15))),
    "stray dot": lambda digit: photo(ink(digit) + (np.hypot(X - 0.9, Y - 0.1) < 0.015)),
    "ruled": lambda digit: photo(ink(digit, pen=4), paper=RULED),
    "squared": lambda digit: photo(ink(digit, pen=4), paper=np.minimum(RULED, RULED.T)),
    "sheet on a table": lambda digit: photo(ink(digit, 120, 5, (160, 140)), paper=TABLE),
    "tight crop": lambda digit: saved(1 - ink(digit)[98:303, 128:272]),
}


@pytest.mark.parametrize("digit", STROKES)
@pytest.mark.parametrize("scene", SCENES)
def test_photos_are_read(scene, digit):
    assert read_picture(SCENES[scene](digit)).prediction == digit


def rgba(shade, alpha):
    return np.stack(np.broadcast_arrays(shade, shade, shade, alpha), axis=-1)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(np.rot90(1 - ink(4)), "JPEG", exif=exif)


def heic(gray, orientation=1):
    register_heif_opener()
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = Image.fromarray((255 * gray).astype(np.uint8)).convert("RGB")
    return saved(picture, "HEIF", exif=exif.tobytes(), enc_params={"preset": "ultrafast"})


FILES = {
    "HEIC": lambda: heic(1 - ink(4)),
    "HEIC from a phone held upright": lambda: heic(np.rot90(1 - ink(4)), orientation=6),
    "WebP": lambda: saved(1 - ink(4), "WEBP"),
    "EXIF rotation": turned,
    "black on transparent": lambda: saved(rgba(0, ink(4))),
    "white on transparent": lambda: saved(rgba(1, ink(4))),
    "half-clear ink": lambda: saved(rgba(0.5, 0.5 * ink(4))),
    "paper with clear margins": lambda: saved(rgba(1 - ink(4), abs(X - 0.5) < 0.25)),
    "palette": lambda: saved(Image.fromarray(ink(4) > 0).convert("P"), transparency=0),
    "1 bit": lambda: saved(Image.fromarray(ink(4) == 0)),
    "16 bits": lambda: saved(Image.fromarray((60_000 - 40_000 * ink(4)).astype(np.uint16))),
    "CMYK": lambda: saved(Image.fromarray(ink(4) == 0).convert("CMYK"), "JPEG"),
    "a 48-megapixel phone": lambda: saved(
        ImageOps.pad(Image.fromarray(ink(4) == 0), (8000, 6000), color=1).convert("L"), "JPEG"
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_of_file_gives_the_same_image(kind):
    plain, image = prepare_picture(saved(1 - ink(4))), prepare_picture(FILES[kind]())
    assert np.corrcoef(plain.ravel(), image.ravel())[0, 1] > 0.9


def test_mnist_images_saved_as_files_are_read_in_either_polarity(unseen):
    for image, label in zip(unseen[0][:20] / 255, unseen[1], strict=False):
        assert read_picture(saved(image)).prediction == label
        assert read_picture(saved(1 - image)).prediction == label


@pytest.mark.parametrize("digit", range(10))
def test_bold_print_is_read(digit):
    page = Image.new("L", (120, 120), 255)
    font = ImageFont.load_default(90)
    ImageDraw.Draw(page).text((60, 60), str(digit), 0, font, "mm", stroke_width=2)
    assert read_picture(saved(page)).prediction == digit


BAD_FILES = {
    "no bytes": (lambda: b"", "empty"),
    "text": (lambda: b"seven", "not a PNG"),
    "GIF": (lambda: saved(ink(4), "GIF"), "not a PNG"),
    "cut short": (lambda: photo(ink(4))[:3000], "damaged"),
    "HEIC cut short": (lambda: heic(ink(4))[:-300], "damaged"),
    "too many bytes": (lambda: bytes(MAX_BYTES + 1), "20 MB"),
    "too many pixels": (lambda: saved(Image.new("1", (6000, 6000))), "megapixels"),
    "white": (lambda: saved(np.ones((50, 50))), "blank"),
    "one pixel": (lambda: saved(np.zeros((1, 1))), "blank"),
    "a sliver": (lambda: saved(np.ones((1, 3000))), "blank"),
    "all clear": (lambda: saved(rgba(ink(4), 0)), "blank"),
    "shadow only": (lambda: photo(0 * X, light=SHADOW), "blank"),
    "ruling only": (lambda: photo(0 * X, paper=RULED), "blank"),
    "a speck": (lambda: photo(1.0 * (np.hypot(X - 0.5, Y - 0.5) < 0.008)), "blank"),
    "grain": (lambda: saved(np.random.default_rng(0).normal(0.7, 0.04, (200, 200))), "blank"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_bad_files_name_the_cause(kind):
    make, message = BAD_FILES[kind]
    with pytest.raises(ValueError, match=message):
        read_picture(make())


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_damaged_bytes_give_an_image_or_a_message(format):
    rng, data = np.random.default_rng(0), saved(ink(4)[::10, ::10], format)
    refused = 0
    for _ in range(40):
        damaged = np.frombuffer(data, dtype=np.uint8).copy()
        damaged[rng.integers(0, len(data), 3)] = rng.integers(0, 256, 3)
        try:
            assert prepare_picture(damaged.tobytes()).shape == (28, 28)
        except ValueError as error:
            assert str(error).startswith(("The file", "The picture"))
            refused += 1
    assert refused
