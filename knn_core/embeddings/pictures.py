"""From a file or an array to the square of color pixels that both representations start from."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from knn_core.arrays import Array, Pixels

Picture = bytes | str | PathLike[str] | Array | Image.Image

SQUARE_SIDE = 256  # What DINOv2's own preprocessing shrinks a photo to.
RAW_SIDE = 32  # Photos are compared pixel by pixel at the size of CIFAR-10's.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP")


def read_square(picture: Picture) -> Pixels:
    """Return a picture's middle square, upright and on white, with shape (256, 256, 3).

    An array is (height, width) or (height, width, 1, 3 or 4 channels). It holds whole numbers
    from 0 to 255, or fractions from 0 to 1.
    """
    if isinstance(picture, str | PathLike):
        picture = Path(picture).read_bytes()
    if isinstance(picture, bytes | bytearray | memoryview):
        return _decode(bytes(picture))
    if isinstance(picture, Image.Image):
        return _square(ImageOps.exif_transpose(picture))
    return _square(_from_array(np.asarray(picture)))


def shrink(square: Pixels, side: int) -> Pixels:
    """Scale a square picture down by averaging."""
    return np.asarray(Image.fromarray(square).resize((side, side), Image.Resampling.BOX))


def raw_pixels(square: Pixels) -> Pixels:
    """Return the 3,072 numbers that stand for a photo in the search by pixels."""
    return shrink(square, RAW_SIDE).ravel()


def middle(square: Pixels, share: float, side: int) -> Pixels:
    """Return the middle `share` of a square picture's width and height, `side` pixels wide."""
    full = round(side / share)
    scaled = np.asarray(Image.fromarray(square).resize((full, full), Image.Resampling.BICUBIC))
    start = (full - side) // 2
    return scaled[start : start + side, start : start + side]


def as_jpeg(pixels: Pixels, quality: int = 90) -> bytes:
    """Encode pixels, with none of the original file's metadata."""
    file = BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()


def skip_detail(image: Image.Image) -> None:
    """Have an opened JPEG decoded at up to an eighth of its width, if that is still ample."""
    image.draft("RGB", (2 * SQUARE_SIDE, 2 * SQUARE_SIDE))


def _decode(data: bytes) -> Pixels:
    with opened(BytesIO(data)) as image:
        skip_detail(image)
        ImageOps.exif_transpose(image, in_place=True)
        return _square(image)


@contextmanager
def opened(file: IO[bytes]) -> Iterator[Image.Image]:
    """Open a picture without decoding it. What goes wrong with it becomes a `ValueError`."""
    try:
        with Image.open(file, formats=_FORMATS) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise ValueError("The picture has too many pixels. Shrink it.") from error
    except UnidentifiedImageError as error:
        raise ValueError("The file is not a JPEG, PNG, WebP, GIF or BMP picture.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise ValueError(f"The picture is damaged: {error}.") from error


def _from_array(array: Array) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not is_picture or array.size == 0 or array.dtype.kind not in "buif":
        raise ValueError(
            "An array must hold numbers in the shape (height, width) or (height, width, "
            f"1, 3 or 4), got {array.dtype} in the shape {array.shape}."
        )
    low, high = array.min(), array.max()
    if not 0 <= low <= high <= 255:
        raise ValueError(f"Pixels must lie from 0 to 255, or 0 to 1, got {low} to {high}.")
    if array.dtype.kind in "bf":
        array = np.rint(array * 255.0 if high <= 1 else array)
    return Image.fromarray(array.astype(np.uint8, copy=False))


def _square(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):  # 16-bit gray, which `convert` would clip to white.
        image = image.point(lambda level: level / 257).convert("L")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    square = ImageOps.fit(image, (SQUARE_SIDE, SQUARE_SIDE), Image.Resampling.BICUBIC)
    if mode == "RGBA":
        square = Image.alpha_composite(Image.new("RGBA", square.size, "white"), square)
    return np.asarray(square.convert("RGB"))
