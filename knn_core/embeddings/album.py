"""A user's example photos: the limits on them, and zip files of a folder a class."""

import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from knn_core.arrays import Ints, Pixels
from knn_core.embeddings.pictures import as_jpeg, opened, raw_pixels, read_square, skip_detail
from knn_core.tables.notes import quote

MIN_CLASSES, MAX_CLASSES = 2, 10
MAX_PHOTOS = 500  # About 12 MB as they are kept.
MAX_PHOTO_MEGABYTES = 20
MAX_ZIP_MEGABYTES = 50
MAX_UNPACKED_MEGABYTES = 100
# A plain JPEG is decoded at a fraction of its size. Every other kind is decoded whole.
MAX_JPEG_MEGAPIXELS = 64
MAX_OTHER_MEGAPIXELS = 13

_MAX_ZIP_ENTRIES = 10_000
_PHOTO_ENDINGS = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp"}
_UNREAD_ENDINGS = {".heic", ".heif", ".avif", ".tif", ".tiff"}  # Listed, so that they are named.
_BURST_NAME = re.compile(r"burst-\d+(?=-\d+\.jpg$)")
# Root mean square gap in gray levels, at 32 x 32. Saving a photo again moves it by under 3, and
# no two of 300 different photos of flowers came within 20.
_NEAR_COPY = 6.0


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo as it is kept: its middle square, small, with no metadata.

    Frames from one press of the camera's button share a `burst`. Other photos have none.
    """

    jpeg: bytes
    raw: Pixels
    burst: str | None = None

    @staticmethod
    def of(square: Pixels, burst: str | None = None) -> "Photo":
        """Keep a square from `read_square`. Both searches see it as it was compressed."""
        return Photo.of_jpeg(as_jpeg(square), burst)

    @staticmethod
    def of_jpeg(jpeg: bytes, burst: str | None = None) -> "Photo":
        """Keep a JPEG that is small already."""
        return Photo(jpeg, raw_pixels(read_square(jpeg)), burst)


class PhotoFile(NamedTuple):
    """A file that is not decoded yet. `folder` is its class, if it is from a zip."""

    name: str
    folder: str
    open: Callable[[], IO[bytes]]


def single_file(name: str, data: bytes) -> PhotoFile:
    """Describe an uploaded photo."""
    return PhotoFile(name, "", partial(BytesIO, data))


def decoding_bytes(file: PhotoFile) -> int:
    """Check a photo's header against the limits, and return the memory that decoding takes."""
    with _reading(file) as stream, opened(stream) as image:
        pixels = decoded = image.width * image.height
        if image.format in ("JPEG", "MPO") and not image.info.get("progressive"):
            skip_detail(image)
            decoded = image.width * image.height
        # Pillow keeps four bytes a pixel, and a copy while it resizes. WebP's decoder has a third.
        bytes_a_pixel = 13 if image.format == "WEBP" else 9
    if pixels > MAX_JPEG_MEGAPIXELS * 10**6 or decoded > MAX_OTHER_MEGAPIXELS * 10**6:
        limit = MAX_OTHER_MEGAPIXELS if decoded == pixels else MAX_JPEG_MEGAPIXELS
        raise ValueError(f"It has {pixels / 10**6:.1f} megapixels, and the limit is {limit}.")
    return decoded * bytes_a_pixel


def read_photo(file: PhotoFile) -> Photo:
    """Decode a photo that is within the limits."""
    decoding_bytes(file)
    with _reading(file) as stream:
        data = stream.read(MAX_PHOTO_MEGABYTES * 2**20)  # A zip may lie about a size.
    burst = _BURST_NAME.search(file.name)
    return Photo.of(read_square(data), burst[0] if burst else None)


def list_zip(data: bytes) -> list[PhotoFile]:
    """List the photos in a zip, each with the folder that holds it. Nothing is unpacked."""
    # Listing takes time and memory too, so the entries are counted first, by their signature.
    if data.count(b"PK\x01\x02") > _MAX_ZIP_ENTRIES:
        raise ValueError(
            f"The zip holds over {_MAX_ZIP_ENTRIES:,} files. The limit is {MAX_PHOTOS} photos."
        )
    archive = _open_zip(data)
    files, unpacked = [], 0
    for entry in archive.infolist():
        path = PurePosixPath(unicodedata.normalize("NFC", entry.filename).replace("\\", "/"))
        hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
        if hidden or entry.is_dir() or path.suffix.lower() not in _PHOTO_ENDINGS | _UNREAD_ENDINGS:
            continue
        _check_entry(entry)
        unpacked += entry.file_size
        files.append(PhotoFile(str(path), path.parent.name, partial(archive.open, entry)))
    if not any(file.folder for file in files):
        raise ValueError("The zip has no photos in folders. Give each class a folder.")
    if len(files) > MAX_PHOTOS:
        raise ValueError(f"The zip holds {len(files):,} photos, and the limit is {MAX_PHOTOS}.")
    if unpacked > MAX_UNPACKED_MEGABYTES * 10**6:
        size = f"{unpacked / 10**6:,.0f} MB"
        raise ValueError(
            f"The zip unpacks to {size}, and the limit is {MAX_UNPACKED_MEGABYTES} MB."
        )
    return sorted(files, key=lambda file: file.name)


def file_names(photos: Sequence[Photo], classes: Sequence[str]) -> list[str]:
    """Name each photo within a zip: its class's folder, and its burst if it has one."""
    folders: dict[str, str] = {}
    for name in dict.fromkeys(classes):
        folder = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).strip(". ") or "_"
        while folder.casefold() in map(str.casefold, folders.values()):
            folder += "_"
        folders[name] = folder
    bursts: dict[str, int] = {}
    names = []
    for number, (photo, name) in enumerate(zip(photos, classes, strict=True), 1):
        stem = (
            f"burst-{bursts.setdefault(photo.burst, len(bursts) + 1)}" if photo.burst else "photo"
        )
        names.append(f"{folders[name]}/{stem}-{number:03}.jpg")
    return names


def write_zip(photos: Sequence[Photo], classes: Sequence[str]) -> bytes:
    """Return a zip that `list_zip` reads back, with the same classes and bursts."""
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, photo in zip(file_names(photos, classes), photos, strict=True):
            archive.writestr(name, photo.jpeg)
    return file.getvalue()


def photo_groups(photos: Sequence[Photo], labels: Ints) -> Ints:
    """Number the photos that must stay on one side of a split.

    These are the frames of a burst, and uploads that are near-copies of a photo in their class.
    """
    raw = np.array([photo.raw for photo in photos], np.float32)
    raw -= raw.mean(axis=0)  # Keeps the products below exact enough in float32.
    products = np.einsum("ap,bp->ab", raw, raw, optimize=True)
    squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
    alike = squares <= raw.shape[1] * _NEAR_COPY**2
    bursts = np.array([photo.burst or "" for photo in photos])
    uploaded = bursts == ""
    together = np.where(uploaded[:, None] | uploaded, alike, bursts[:, None] == bursts)
    _, groups = connected_components(together & (labels[:, None] == labels), directed=False)
    return np.asarray(groups, dtype=np.intp)


def _open_zip(data: bytes) -> zipfile.ZipFile:
    try:
        try:  # macOS writes names in UTF-8 without saying so.
            return zipfile.ZipFile(BytesIO(data), metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return zipfile.ZipFile(BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise ValueError("The file is not a zip, or it is damaged.") from error


def _check_entry(entry: zipfile.ZipInfo) -> None:
    if entry.flag_bits & 1:
        raise ValueError("The zip has a password. Save it again without one.")
    # Python unpacks the other methods with no bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("The zip is compressed in an unusual way. Save it again as a plain zip.")
    if entry.file_size > MAX_PHOTO_MEGABYTES * 10**6:
        size = f"{entry.file_size / 10**6:,.0f} MB"
        raise ValueError(
            f"{quote(entry.filename)} unpacks to {size}, and the limit is {MAX_PHOTO_MEGABYTES} MB."
        )


@contextmanager
def _reading(file: PhotoFile) -> Iterator[IO[bytes]]:
    try:
        with file.open() as stream:
            yield stream
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise ValueError("It is damaged within the zip.") from error
