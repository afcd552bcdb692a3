"""From an uploaded file to a small gray picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from knn_core.arrays import Array

MAX_BYTES = 20_000_000
TOO_LARGE = f"The file is too large: over the limit of {MAX_BYTES // 10**6} MB."
MAX_PIXELS = 25_000_000
"""The most that are decoded. A JPEG may hold more, as it is decoded at a reduced size."""

LARGEST_SIDE = 800
"""At this size the digits of a whole photographed page are still about 14 pixels tall."""
SMALLEST_SIDE = 200
"""Smaller pictures are enlarged, so that every stroke is a few pixels wide."""

# The peak memory of each decoder, measured on 12-megapixel files and rounded up.
_BYTES_A_PIXEL = {"PNG": 6, "JPEG": 6, "MPO": 6, "WEBP": 14, "HEIF": 9}
_WORKING_BYTES = 55_000_000  # For finding the ink in a picture of `LARGEST_SIDE` squared.
_STRIP_ROWS = 64  # Of the result, converted at a time.

_OPAQUE = 0.9  # Of the most opaque pixel.
_TWO_SHADES = 0.25  # A range of gray this wide holds both ink and paper.
_MOST_INK = 0.6  # The share of a picture beyond which its opaque part must be paper.


def decode(data: bytes) -> Array:
    """Return the picture the right way up and at a working size, in gray levels from 0 to 1."""
    with _opened(data) as picture:
        if picture.mode.startswith("I"):
            return _levels(picture, "F", 65535)
        if picture.has_transparency_data:
            layers = _levels(picture, "LA", 255)
            return _on_paper(layers[..., 0], layers[..., 1])
        return _levels(picture, "L", 255)


def memory_needed(data: bytes) -> int:
    """Return the peak bytes that reading this picture takes. Only its header is decoded."""
    with _opened(data) as picture:
        decoding = picture.width * picture.height * _BYTES_A_PIXEL[str(picture.format)]
        if picture.info.get("progressive"):  # Then a JPEG holds all its coefficients at once.
            width, height = Image.open(BytesIO(data)).size
            decoding += 2 * width * height * len(picture.getbands())
        return max(decoding, _WORKING_BYTES)


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    """Open a picture without decoding it. Whatever then goes wrong becomes a `ValueError`."""
    from pillow_heif import register_heif_opener

    if not data:
        raise ValueError("The file is empty.")
    if len(data) > MAX_BYTES:
        raise ValueError(TOO_LARGE)
    register_heif_opener()
    try:
        with Image.open(BytesIO(data), formats=("PNG", "JPEG", "WEBP", "HEIF")) as picture:
            picture.draft("L", _fitted_size(picture, LARGEST_SIDE))
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError as error:
        raise ValueError(
            f"The picture is too large: over {MAX_PIXELS // 10**6} megapixels. Crop or shrink it."
        ) from error
    except UnidentifiedImageError as error:
        raise ValueError(
            "The file is not a PNG, JPEG, WebP or HEIC picture, or it is damaged."
        ) from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = str(error).strip().rstrip(".")
        raise ValueError(f"The picture is damaged and cannot be read: {cause}.") from error


def _levels(picture: Image.Image, mode: str, white: int) -> Array:
    """Convert and shrink strip by strip, so that the full size is in memory only once."""
    picture.load()
    factor = max(1, max(picture.size) // LARGEST_SIDE)
    small = Image.new(mode, (-(-picture.width // factor), -(-picture.height // factor)))
    for top in range(0, picture.height, factor * _STRIP_ROWS):
        bottom = min(top + factor * _STRIP_ROWS, picture.height)
        strip = picture.crop((0, top, picture.width, bottom))
        small.paste(strip.convert(mode).reduce(factor), (0, top // factor))
    small = resized(small, min(max(*small.size, SMALLEST_SIDE), LARGEST_SIDE))
    orientation = ExifTags.Base.Orientation
    small.getexif()[orientation] = picture.getexif().get(orientation, 1)
    ImageOps.exif_transpose(small, in_place=True)
    return np.asarray(small, dtype=np.float32) / white


def _on_paper(gray: Array, alpha: Array) -> Array:
    """Fill in what is transparent.

    That is more paper if the opaque part has paper of its own. If that part is of one shade it
    is all ink, and it is laid on the opposite shade.
    """
    if not alpha.any():
        return alpha
    opaque = alpha > _OPAQUE * alpha.max()
    typical = float(np.median(gray[opaque]))
    if np.ptp(gray[opaque]) > _TWO_SHADES or opaque.mean() > _MOST_INK:
        behind = typical
    else:
        behind = 1.0 if typical < 0.5 else 0.0
    return np.asarray(alpha * gray + (1 - alpha) * behind)


def resized(picture: Image.Image, side: int) -> Image.Image:
    """Scale the longer side to `side`. The shorter keeps at least one pixel."""
    enlarging = side > max(picture.size)
    resampling = Image.Resampling.BICUBIC if enlarging else Image.Resampling.BOX
    return picture.resize(_fitted_size(picture, side), resampling)


def _fitted_size(picture: Image.Image, side: int) -> tuple[int, int]:
    width, height = (max(1, round(length * side / max(picture.size))) for length in picture.size)
    return width, height
