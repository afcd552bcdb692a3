"""k-nearest neighbors on images, under any of the ladder's distances."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from knn_core.arrays import Array, Floats, Ints, Pixels, Progress, as_labels, check_k, part_of
from knn_core.explanation import explain_vote, search_past_ties
from knn_core.images.checks import as_image, as_images
from knn_core.images.distances.methods import get_method
from knn_core.images.explanation import ImageExplanation
from knn_core.metrics import EUCLIDEAN, get_metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.search.threads import map_blocks
from knn_core.voting import Vote, VoteRule, Weights, vote

_IMAGES_A_BLOCK = 128
_SHORTLISTS_A_BLOCK = 16
_DESCRIBING_SHARE = 0.1  # Of a progress bar.
_SEARCH_SHARE = 0.3  # Of the rest, where a shortlist is then ranked again.


class ImageKNN(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify (n, height, width) gray images by the vote of the nearest fitted images.

    A fitted model may be shared between threads. It keeps uint8 images without copying them.

    Args:
        method: A name in `METHODS`.
        n_neighbors: How many neighbors vote. By default, the method's `k`.
        weights: As in `KNNClassifier`. By default, the method's `weights`.
        metric: How "pixels" are compared, such as "euclidean" or "manhattan".
        ties: As in `KNNClassifier`.
        random_state: The seed of `ties="random"`.

    >>> bars = [[[255, 0], [255, 0]], [[255, 255], [0, 0]]]
    >>> ImageKNN().fit(bars, ["upright", "flat"]).explain([[200, 30], [180, 0]]).prediction
    'upright'
    """

    def __init__(
        self,
        method: str = "pixels",
        n_neighbors: int | None = None,
        *,
        weights: Weights = None,
        metric: str = "euclidean",
        ties: str = "lowest",
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.ties = ties
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, progress: Progress | None = None) -> Self:
        """Remember the images `X`, shape (n, height, width), and their labels `y`, shape (n,)."""
        references = as_images(X, "X")
        labels = as_labels(y, "y", len(references))
        check_classification_targets(labels)
        check_k(self._k(None), name="n_neighbors")
        self._rule()
        metric = get_metric(self.metric)
        stored = get_method(self.method).stored
        points = stored(references) if stored else None
        if points is None:
            points = self._describe(references, progress)
        elif progress:
            progress(1.0)
        self._index = Index(points, metric if self.method == "pixels" else EUCLIDEAN)
        self.images_ = references
        self.classes_, self._codes = np.unique(labels, return_inverse=True)
        return self

    def prepare(self, progress: Progress | None = None) -> Self:
        """Build now whatever speeds up a search, so that no later query waits for it."""
        check_is_fitted(self)
        self._index.prepare(progress)
        return self

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int | None = None, progress: Progress | None = None
    ) -> Neighbors:
        """Return `(distances, indices)`, each of shape (n, n_neighbors), nearest first."""
        queries = self._queries(X)
        points = self._describe(queries, part_of(progress, 0, _DESCRIBING_SHARE))
        rows, rest = np.arange(len(self.images_)), part_of(progress, _DESCRIBING_SHARE, 1)
        return self._search(self._index, rows, queries, points, self._k(n_neighbors), rest)

    def held_out_neighbors(
        self, rows: slice | ArrayLike, k: int | None = None, progress: Progress | None = None
    ) -> Neighbors:
        """Return the neighbors of the fitted `rows` among all the other fitted rows.

        Nothing is prepared again, and indices count in the whole fitted set.
        """
        check_is_fitted(self)
        everything = np.arange(len(self.images_))
        held = everything[rows if isinstance(rows, slice) else np.asarray(rows)]
        rest = np.setdiff1d(everything, held)
        if not (held.size and rest.size):
            raise ValueError(
                f"Hold out some rows but not all, got {held.size} of {len(everything)}."
            )
        points = self._index.points
        unbroken = rest[-1] - rest[0] + 1 == len(rest)  # Then a view does, with no copy.
        index = Index(
            points[slice(rest[0], rest[-1] + 1) if unbroken else rest], self._index.metric
        )
        return self._search(index, rest, self.images_[held], points[held], self._k(k), progress)

    def predict(self, X: ArrayLike, progress: Progress | None = None) -> Array:
        """Return a label for each image."""
        winner = self._vote(X, progress).winner
        return np.asarray(self.classes_[winner])

    def predict_proba(self, X: ArrayLike, progress: Progress | None = None) -> Floats:
        """Return each class's share of the vote, shape (n, classes), in the order of `classes_`."""
        return self._vote(X, progress).shares

    def explain(self, image: ArrayLike, n_neighbors: int | None = None) -> ImageExplanation:
        """Return the prediction for one (height, width) image, with its neighbors and vote."""
        query, k = as_image(image, "image"), self._k(n_neighbors)
        why = explain_vote(self.search_one(query, k), k, self._codes, self.classes_, self._rule())
        pictures = self.images_[why.neighbors]
        return ImageExplanation(
            **vars(why), image=query, neighbor_images=pictures, sources=("training",) * k
        )

    def search_one(self, image: Pixels, k: int) -> Neighbors:
        """Return a one-query table of the k nearest, and of any others as near as the k-th."""
        check_is_fitted(self)
        self._check_k(k, len(self.images_))
        most = min(len(self.images_), get_method(self.method).shortlist or len(self.images_))
        return search_past_ties(lambda width: self.kneighbors(image[None], width), k, most)

    def distances(self, images: ArrayLike, others: ArrayLike) -> Floats:
        """Return the method's distance from each image to each other, shape (images, others)."""
        first = self._queries(images)
        second = as_images(others, "others", first.shape[1:])
        if compare := get_method(self.method).compare:
            blocks = np.split(second, range(_IMAGES_A_BLOCK, len(second), _IMAGES_A_BLOCK))
            return np.block([[compare(image, block) for block in blocks] for image in first])
        return self._index.metric.between(self._describe(first), self._describe(second))

    def _vote(self, images: ArrayLike, progress: Progress | None) -> Vote:
        found = self.kneighbors(images, progress=progress)
        return vote(found, self._codes, len(self.classes_), self._rule())

    def _k(self, k: int | None) -> int:
        k = self.n_neighbors if k is None else k
        return get_method(self.method).k if k is None else k

    def _check_k(self, k: int, available: int) -> None:
        check_k(k, available, "n_neighbors")
        shortlist = get_method(self.method).shortlist
        if shortlist and k > shortlist:
            raise ValueError(
                f"n_neighbors={k} is more than the {shortlist} that {self.method} ranks."
            )

    def _rule(self) -> VoteRule:
        weights = get_method(self.method).weights if self.weights is None else self.weights
        return VoteRule(weights, self.ties, self.random_state)

    def _queries(self, images: ArrayLike) -> Pixels:
        check_is_fitted(self)
        return as_images(images, "X", self.images_.shape[1:])

    def _describe(self, images: Pixels, progress: Progress | None = None) -> Array:
        """Return one row of numbers for each image."""
        describe = get_method(self.method).describe
        if describe is None or len(images) <= _IMAGES_A_BLOCK:
            points = images if describe is None else describe(images)
            if progress:
                progress(1.0)
        else:
            sample = describe(images[:1])
            points = np.empty((len(images), *sample.shape[1:]), dtype=sample.dtype)

            def fill(block: slice) -> None:
                points[block] = describe(images[block])

            map_blocks(fill, len(images), _IMAGES_A_BLOCK, progress)
        return points.reshape(len(images), -1)

    def _search(
        self,
        index: Index,
        rows: Ints,
        queries: Pixels,
        points: Array,
        k: int,
        progress: Progress | None,
    ) -> Neighbors:
        """Search `index`, which holds the fitted `rows`, for `queries` described as `points`."""
        self._check_k(k, len(index))
        method = get_method(self.method)
        compare = method.compare
        if compare is None or method.shortlist is None:
            found = index.search(points, k, progress)
            return Neighbors(found.distances, rows[found.indices])
        width = min(method.shortlist, len(index))
        near = index.search(points, width, part_of(progress, 0, _SEARCH_SHARE)).indices
        shortlists = np.sort(rows[near], axis=1)  # So that equal distances go to the lower row.

        def rerank(block: slice) -> Neighbors:
            pairs = zip(queries[block], shortlists[block], strict=True)
            distances = np.stack([compare(query, self.images_[listed]) for query, listed in pairs])
            order = np.argsort(distances, axis=1, kind="stable")[:, :k]
            return Neighbors(
                np.take_along_axis(distances, order, axis=1),
                np.take_along_axis(shortlists[block], order, axis=1),
            )

        rest = part_of(progress, _SEARCH_SHARE, 1)
        return Neighbors.stack(map_blocks(rerank, len(queries), _SHORTLISTS_A_BLOCK, rest))
