"""The ladder of image distances, from raw pixels to a learned encoder."""

from collections.abc import Callable
from dataclasses import dataclass, field

from knn_core.arrays import Array, Floats, Pixels
from knn_core.images.distances.encoder import embed, stored_points
from knn_core.images.distances.features import blurred, edge_directions, to_bytes
from knn_core.images.distances.tangent import tangent_distances


@dataclass(frozen=True)
class Method:
    """One meaning of "near" for images.

    Attributes:
        title: Its name on a page.
        summary: One sentence for students.
        published_error: The MNIST test error in print, in percent.
        k: The default number of neighbors.
        weights: The default weighting of their votes.
        describe: Turns images into the numbers that the search compares, if not their pixels.
        stored: Looks up what `describe` gives for a whole set, if it has been worked out already.
        shortlist: How many of the search's nearest are ranked again, if any are.
        compare: The distances from one image to each of its shortlist.
    """

    title: str
    summary: str
    published_error: float | None
    k: int
    weights: str
    describe: Callable[[Pixels], Array] | None = field(default=None, repr=False)
    stored: Callable[[Pixels], Array | None] | None = field(default=None, repr=False)
    shortlist: int | None = None
    compare: Callable[[Pixels, Pixels], Floats] | None = field(default=None, repr=False)


def _upright(images: Pixels) -> Pixels:
    # It imports Numba, so it waits until needed.
    from knn_core.images.distances.deskewing import deskew

    return deskew(images)


def _upright_blurred(images: Pixels) -> Pixels:
    return to_bytes(blurred(_upright(images), sigma=0.7, step=1.4))


def _upright_edges(images: Pixels) -> Pixels:
    return edge_directions(_upright(images))


def _tangent(image: Pixels, others: Pixels) -> Floats:
    return tangent_distances(_upright(image[None])[0], _upright(others))


def _deformation(image: Pixels, others: Pixels) -> Floats:
    from knn_core.images.distances.deformation import deformation_distances

    return deformation_distances(_upright(image[None])[0], _upright(others))


METHODS = {
    "pixels": Method(
        "Pixels",
        "Compares two images pixel by pixel, exactly as they are.",
        published_error=3.09,
        k=1,
        weights="uniform",
    ),
    "deskewed": Method(
        "Deskewed",
        "Stands each image upright, centers it and blurs it, then compares pixels.",
        published_error=1.80,
        k=5,
        weights="distance",
        describe=_upright_blurred,
    ),
    "tangent": Method(
        "Tangent distance",
        "Lets both images shift, turn, stretch and thicken a little, then measures what is left.",
        published_error=1.1,
        k=4,
        weights="distance",
        describe=_upright_blurred,
        shortlist=64,
        compare=_tangent,
    ),
    "deformation": Method(
        "Deformation",
        "Lets each small patch of edges move up to 2 pixels to find its best match.",
        published_error=0.54,
        k=4,
        weights="distance",
        describe=_upright_edges,
        shortlist=64,
        compare=_deformation,
    ),
    "learned": Method(
        "Learned",
        "A small neural network turns each image into 64 numbers, and those are compared.",
        published_error=None,
        k=10,
        weights="distance",
        describe=embed,
        stored=stored_points,
    ),
}


def get_method(name: str) -> Method:
    """Look up a method by name."""
    if name not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, got {name!r}.")
    return METHODS[name]
