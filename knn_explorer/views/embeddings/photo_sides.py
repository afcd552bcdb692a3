"""Photos by pixels and by embedding, for the generated scenes and for a user's own."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.arrays import Array, Ints, Pixels, Progress
from knn_core.embeddings.album import Photo, file_names, write_zip
from knn_core.embeddings.held_out import vector_search
from knn_core.embeddings.pictures import RAW_SIDE, read_square, shrink
from knn_core.embeddings.space import Space
from knn_core.neighbors import Neighbors
from knn_explorer.server.cache import cached
from knn_explorer.server.memory import MB
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.views.embeddings.comparison import Comparison
from knn_explorer.views.embeddings.downloads import embedding_downloads
from knn_explorer.views.embeddings.examples import Examples, Side
from knn_explorer.views.embeddings.models import embed_photo, photo_model

_THUMBNAIL = 80
_BATCH = 8  # Photos between two reports of progress. What is done is kept if the job stops.
_MOST_AT_ONCE = 3  # So few new photos are embedded without a job, whose bar would flicker.


@dataclass(frozen=True, eq=False)
class PhotoSet:
    """Example photos, with their vectors as far as they are known.

    Attributes:
        size: The width in pixels at which the model sees them.
    """

    examples: Examples
    photos: Sequence[Photo]
    size: int
    vectors: MutableMapping[Photo, Array]
    spaces: dict[str, Space] = field(default_factory=dict)

    @property
    def class_names(self) -> list[str]:
        """Each photo's class."""
        return [self.examples.classes[number] for number in self.examples.labels]


def photo_comparison(photos: PhotoSet, query: Photo, left_out: Ints) -> Comparison:
    """Describe the search for one photo."""
    return Comparison(
        photos.examples,
        f"Pixels ({RAW_SIDE} × {RAW_SIDE})",
        partial(_by_pixels, photos, query),
        partial(_by_embedding, photos, query),
        partial(_show_neighbors, photos),
        left_out=left_out,
    )


def photo_downloads(photos: PhotoSet) -> None:
    """Offer the photos as they are kept, and their embeddings."""
    archive = partial(write_zip, photos.photos, photos.class_names)
    st.download_button("Photos (zip)", archive, "photos.zip", on_click="ignore", width="stretch")
    if side := _by_embedding(photos, None):
        names = file_names(photos.photos, photos.class_names)
        table = pd.DataFrame({"file": names, "label": photos.class_names})
        embedding_downloads(photos.examples, table, side.space.vectors)


def _by_pixels(photos: PhotoSet, query: Photo) -> Side:
    if "pixels" not in photos.spaces:
        photos.spaces["pixels"] = Space(np.array([each.raw for each in photos.photos]), "euclidean")
    space = photos.spaces["pixels"]
    return Side("pixels", space, vector_search(space), query.raw[None])


def _by_embedding(photos: PhotoSet, query: Photo | None) -> Side | None:
    model = photo_model()
    if model is None:
        return None

    def vector(photo: Photo) -> Array:
        if photo not in photos.vectors:
            photos.vectors[photo] = embed_photo(model, photo.jpeg, photos.size)
        return photos.vectors[photo]

    def embed_all(progress: Progress) -> Space:
        missing = [photo for photo in photos.photos if photo not in photos.vectors]
        for start in range(0, len(missing), _BATCH):
            progress(start / len(missing))
            batch = missing[start : start + _BATCH]
            rows = model.embed([photo.jpeg for photo in batch], size=photos.size)
            photos.vectors.update(zip(batch, rows[:, None], strict=True))
        return Space(np.concatenate([photos.vectors[photo] for photo in photos.photos]))

    if "embedding" not in photos.spaces:
        if sum(photo not in photos.vectors for photo in photos.photos) <= _MOST_AT_ONCE:
            space: Space | None = Space(np.concatenate([vector(photo) for photo in photos.photos]))
        else:
            space = photos.examples.job("embedding", "Embedding the photos", embed_all, 24 * MB)
        if space is None:
            return None
        photos.spaces["embedding"] = space
    space = photos.spaces["embedding"]
    return Side("embedding", space, vector_search(space), query and vector(query))


def _show_neighbors(photos: PhotoSet, side: Side, found: Neighbors) -> None:
    rows, names = found.indices[0], photos.class_names
    digits = 0 if side.name == "pixels" else 2
    tiles = [
        Tile(names[row], f"{distance:,.{digits}f}")
        for row, distance in zip(rows, found.distances[0], strict=True)
    ]
    images = [_thumbnail(photos.photos[row].jpeg) for row in rows]
    gallery(f"{side.name}-neighbors", images, tiles, f"Nearest by {side.name}", size=64)


@cached(megabytes=4, idle_seconds=60)
def _thumbnail(jpeg: bytes) -> Pixels:
    return shrink(read_square(jpeg), _THUMBNAIL)
