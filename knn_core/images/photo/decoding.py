"""From an uploaded file to a small gray picture."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from knn_core.arrays import Floats

MAX_BYTES = 20_000_000
MAX_PIXELS = 25_000_000
"""The most that are decoded. A JPEG may hold more, as it is decoded at a reduced size."""

WORKING_SIDE = 480


def decode(data: bytes) -> Floats:
    """Return the picture the right way up and shrunk, in gray levels from 0 to 1."""
    if not data:
        raise ValueError("The file is empty.")
    if len(data) > MAX_BYTES:
        raise ValueError(f"The file is too large: over the limit of {MAX_BYTES // 10**6} MB.")
    try:
        with Image.open(BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as picture:
            picture.draft("RGB", (WORKING_SIDE, WORKING_SIDE))
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(picture, in_place=True)
            return _gray(picture)
    except Image.DecompressionBombError as error:
        raise ValueError(
            f"The picture is too large: over {MAX_PIXELS // 10**6} megapixels. Crop or shrink it."
        ) from error
    except UnidentifiedImageError as error:
        raise ValueError(
            "The file is not a PNG, JPEG or WebP picture, or it is damaged."
        ) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise ValueError(f"The picture is damaged and cannot be read: {error}.") from error


def _gray(picture: Image.Image) -> Floats:
    if picture.mode.startswith("I"):
        return _shrunk(picture.convert("F")) / 65535
    if not picture.has_transparency_data:
        return _shrunk(picture.convert("L")) / 255
    gray, alpha = (_shrunk(band) / 255 for band in picture.convert("LA").convert("La").split())
    if not alpha.any():
        return alpha
    # What shows through is more paper if the visible part has paper of its own. If that part is
    # of one shade it is all ink, and it is laid on the opposite shade.
    solid = alpha > 0.9 * alpha.max()
    shades = gray[solid] / alpha[solid]
    typical = np.median(shades)
    behind = typical if np.ptp(shades) > 0.25 or solid.mean() > 0.6 else float(typical < 0.5)
    return np.asarray(gray + (1 - alpha) * behind)


def _shrunk(band: Image.Image) -> Floats:
    return np.asarray(resized(band, min(WORKING_SIDE, max(band.size))), dtype=np.float64)


def resized(picture: Image.Image, side: int) -> Image.Image:
    """Scale the longer side to `side`. The shorter keeps at least one pixel."""
    width, height = (max(1, round(n * side / max(picture.size))) for n in picture.size)
    return picture.resize((width, height), Image.Resampling.BOX)
