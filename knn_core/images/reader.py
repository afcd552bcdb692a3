"""Read a 28x28 digit against MNIST, the synthetic styles and one user's lessons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from knn_core.arrays import Floats, Ints, Pixels, Progress, check_k, part_of
from knn_core.datasets.mnist import shared_mnist
from knn_core.every_k import winners_by_k
from knn_core.explanation import explain_vote
from knn_core.images.checks import as_image
from knn_core.images.classifier import ImageKNN
from knn_core.images.distances.encoder import VALIDATION_ROWS
from knn_core.images.drawing.synthetic import shared_styles
from knn_core.images.explanation import DigitExplanation
from knn_core.images.mnist_frame import SHAPE
from knn_core.neighbors import Neighbors
from knn_core.voting import VoteRule, Weights, weigh

DRAWING_METHOD = "learned"
DRAWING_K = 5

FAMILIAR_SHARE = 0.995
"""An image is unfamiliar if its neighbors are farther than for this share of validation digits."""

LESSON_DISCOUNT = 0.8
"""The distance to a taught digit is multiplied by this, since it is in the user's own hand."""

Taught = Sequence[tuple[ArrayLike, int]]
"""One user's lessons, oldest first: each a 28x28 image and its digit."""

_DIGITS = np.arange(10)
_VALIDATION_STEP = 3  # Every third validation row is enough to place the limit.


@dataclass(frozen=True, eq=False)
class Matches:
    """The references nearest to one image, nearest first. It answers for any k up to their count.

    Attributes:
        rows: Their numbers: through MNIST's training rows, the synthetic digits, then the lessons.
        limit: The reader's `unfamiliar_distance`.
    """

    image: Pixels
    distances: Floats
    rows: Ints
    labels: Ints
    images: Pixels
    sources: tuple[str, ...]
    limit: float

    @property
    def lesson_leads(self) -> bool:
        """Whether the very nearest is one of the user's lessons."""
        return self.sources[0] == "yours"

    def explain(self, k: int = DRAWING_K, weights: Weights = "distance") -> DigitExplanation:
        """Hold the vote of the k nearest. If a lesson leads, it counts k times."""
        check_k(k, len(self.rows))
        rule = VoteRule(weights)
        if self.lesson_leads:
            counts = np.append(k, np.ones(k - 1))
            rule = VoteRule(lambda distances: weigh(distances, weights) * counts)
        why = explain_vote(self._by_rank(), k, self.labels, _DIGITS, rule)
        why = replace(why, neighbors=self.rows[:k], equally_near=self.rows[why.equally_near])
        mean_distance = float(self.distances[:DRAWING_K].mean())
        near_a_lesson = self.lesson_leads and self.distances[0] <= self.limit
        return DigitExplanation(
            **vars(why),
            image=self.image,
            neighbor_images=self.images[:k],
            sources=self.sources[:k],
            mean_distance=mean_distance,
            unfamiliar=mean_distance > self.limit and not near_a_lesson,
        )

    def predictions(self) -> list[int]:
        """Return what `explain` predicts at k = 1, 2, 3 and so on."""
        if self.lesson_leads:
            return [int(self.labels[0])] * len(self.rows)  # It outweighs all the rest together.
        return list(winners_by_k(self._by_rank(), self.labels, VoteRule("distance"))[0].tolist())

    def _by_rank(self) -> Neighbors:
        return Neighbors(self.distances[None], np.arange(len(self.rows))[None])


class DigitReader:
    """Explains 28x28 digits. It never changes once built, so all users may share one.

    Attributes:
        method: The name of its distance.
        validation_distances: For each of some validation digits, which the encoder has never
            seen, the mean distance to the five nearest other references.
        unfamiliar_distance: What `FAMILIAR_SHARE` of those stay within.
    """

    def __init__(
        self, method: str | ImageKNN = DRAWING_METHOD, progress: Progress | None = None
    ) -> None:
        """`method` is a name, or a model that is already fitted on MNIST's training images."""
        images, labels = shared_mnist()[0]
        if isinstance(method, str):
            method = ImageKNN(method).fit(images, labels, part_of(progress, 0, 0.5))
        elif not np.array_equal(method.images_[::100], images[::100]):
            raise ValueError("The model must be fitted on MNIST's training images.")
        self._mnist, self.method = method, method.method
        styles, digits = self._shared_styles = shared_styles()
        self._styles: ImageKNN = clone(method).fit(styles, digits, part_of(progress, 0.5, 0.6))
        self._labels = np.concatenate([labels, digits]).astype(np.intp)
        self._mnist.prepare()
        self._styles.prepare()
        self.validation_distances = self._validate(part_of(progress, 0.6, 1))
        self.unfamiliar_distance = float(np.quantile(self.validation_distances, FAMILIAR_SHARE))

    def explain(
        self, image: ArrayLike, k: int | None = None, weights: Weights = None, taught: Taught = ()
    ) -> DigitExplanation:
        """Return the digit that `image` shows, with its neighbors and their vote.

        Votes are weighted by distance unless `weights` says otherwise. An image in `taught` is
        read as taught, and of two lessons on one image, the later counts.
        """
        k = DRAWING_K if k is None else k
        return self.search(image, k, taught).explain(k, "distance" if weights is None else weights)

    def search(self, image: ArrayLike, k: int = DRAWING_K, taught: Taught = ()) -> Matches:
        """Find the k nearest references, and any others as near as the k-th."""
        check_k(k, name="n_neighbors")
        query, k = as_image(image, "image", SHAPE), max(k, DRAWING_K)
        lessons, lesson_labels = _latest_lessons(taught)
        first_style, first_lesson = len(self._mnist.images_), len(self._labels)
        mnist, styles = self._mnist.search_one(query, k), self._styles.search_one(query, k)
        distances = np.concatenate([mnist.distances[0], styles.distances[0]])
        rows = np.concatenate([mnist.indices[0], first_style + styles.indices[0]])
        if len(lessons):
            to_lessons = LESSON_DISCOUNT * self._mnist.distances(query[None], lessons)[0]
            if to_lessons.min() == 0:  # The user's label overrules any other copy of this image.
                distances, rows = distances[distances > 0], rows[distances > 0]
            distances = np.concatenate([distances, to_lessons])
            rows = np.concatenate([rows, first_lesson + np.arange(len(lessons))])
        order = np.lexsort((rows, distances))
        order = order[distances[order] <= distances[order[:k]].max()]

        def reference(row: int) -> tuple[str, Pixels]:
            if row < first_style:
                return "mnist", self._mnist.images_[row]
            if row < first_lesson:
                return "synthetic", self._styles.images_[row - first_style]
            return "yours", lessons[row - first_lesson]

        sources, images = zip(*map(reference, rows[order]), strict=True)
        return Matches(
            image=query,
            distances=distances[order],
            rows=rows[order],
            labels=np.concatenate([self._labels, lesson_labels])[rows[order]],
            images=np.stack(images),
            sources=sources,
            limit=self.unfamiliar_distance,
        )

    def _validate(self, progress: Progress | None) -> Floats:
        rows = np.arange(VALIDATION_ROWS.start, VALIDATION_ROWS.stop, _VALIDATION_STEP)
        digits = self._mnist.images_[rows]
        mnist = self._mnist.kneighbors(digits, DRAWING_K + 1, part_of(progress, 0, 0.6))
        styles = self._styles.kneighbors(digits, DRAWING_K, part_of(progress, 0.6, 1))
        both = np.hstack([mnist.without(rows).distances, styles.distances])
        return np.asarray(np.sort(both)[:, :DRAWING_K].mean(axis=1))


def _latest_lessons(taught: Taught) -> tuple[Pixels, Ints]:
    latest: dict[bytes, int] = {}
    for image, digit in taught:
        if not isinstance(digit, Integral) or int(digit) not in range(10):
            raise ValueError(f"A taught label must be a digit from 0 to 9, got {digit!r}.")
        latest[as_image(image, "A taught image", SHAPE).tobytes()] = int(digit)
    images = np.frombuffer(b"".join(latest), dtype=np.uint8).reshape(-1, *SHAPE)
    return images, np.array(list(latest.values()), dtype=np.intp)
