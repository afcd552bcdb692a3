"""Photos as vectors, from DINOv2-small."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from knn_core.arrays import Array, Progress
from knn_core.embeddings.blas import one_blas_thread
from knn_core.embeddings.dinov2 import PATCH, Dinov2
from knn_core.embeddings.model_files import Folder, ModelFile, Release, chosen_folder, find_files
from knn_core.search.threads import map_blocks

if TYPE_CHECKING:  # Pillow is needed only once there is a photo.
    from knn_core.embeddings.pictures import Picture

DINOV2 = Release(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    (
        ModelFile(
            "model.safetensors",
            88_249_960,
            "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        ),
    ),
)
# The model's own preprocessing shows it the middle 224 pixels of 256.
FULL_SIZE = 224
CROP = 224 / 256


class PhotoModel:
    """A loaded DINOv2. Its memory is freed with it, and threads may share it.

    `progress` hears the download, if there is one.
    """

    def __init__(self, folder: Folder | None = None, progress: Progress | None = None) -> None:
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        (path,) = find_files(DINOV2, folder, progress)
        try:
            # The default, a mapped file that is then copied, takes twice the memory.
            self._network = Dinov2(load_file(path, backend="pread"))
            with one_blas_thread():
                self._network(np.zeros((PATCH, PATCH, 3), np.uint8))  # Reads every weight.
        except (SafetensorError, KeyError) as error:
            raise ValueError(f"{path} is damaged, or is not DINOv2: {error}") from error
        self.width = self._network.width

    def embed(
        self, pictures: "Iterable[Picture]", progress: Progress | None = None, size: int = FULL_SIZE
    ) -> Array:
        """Return a float32 row of length 1 for each picture."""
        from knn_core.embeddings.pictures import middle, read_square

        photos = _as_pictures(pictures, size)
        vectors = np.empty((len(photos), self.width), np.float32)

        def fill(block: slice) -> None:
            photo = photos[block.start]
            try:
                square = read_square(photo)
            except ValueError as error:
                name = photo if isinstance(photo, str | os.PathLike) else f"Picture {block.start}"
                raise ValueError(f"{name}: {error}") from error
            vector = self._network(middle(square, CROP, size))
            vectors[block] = vector / np.linalg.norm(vector)

        with one_blas_thread():
            map_blocks(fill, len(photos), 1, progress)
        return vectors


def embed_photos(
    pictures: "Iterable[Picture]",
    progress: Progress | None = None,
    *,
    size: int = FULL_SIZE,
    folder: Folder | None = None,
) -> Array:
    """Return a float32 row of length 1 for each picture. Photos of like things get near rows.

    The model sees the middle square of each. It is downloaded on first use (88 MB), unless
    `folder` holds it, and stays loaded.

    Args:
        pictures: Files' bytes, paths, Pillow images, or arrays of gray, RGB or RGBA pixels.
        progress: Hears the share of the pictures that is done, and cancels by raising.
        size: The width that the model sees, a multiple of 14. Compare only rows of one size.
        folder: Holds DINOv2's `model.safetensors`.

    Raises:
        ConnectionError: With the cause, if the download fails.
    """
    photos = _as_pictures(pictures, size)
    return _loaded(chosen_folder(folder)).embed(photos, progress, size)


_loaded = lru_cache(maxsize=1)(PhotoModel)


def _as_pictures(pictures: "Iterable[Picture]", size: int) -> "list[Picture]":
    if not isinstance(size, int | np.integer) or size % PATCH or not PATCH <= size <= FULL_SIZE:
        raise ValueError(f"size must be a multiple of {PATCH} up to {FULL_SIZE}, got {size!r}.")
    is_one_array = (
        isinstance(pictures, np.ndarray) and pictures.ndim == 3 and pictures.shape[2] in (3, 4)
    )
    if is_one_array or isinstance(pictures, bytes | str) or not isinstance(pictures, Iterable):
        raise ValueError("pictures must be a list of pictures. Put a single picture in a list.")
    return list(pictures)
