"""Regression in one dimension: noisy samples of a known curve."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from knn_core.arrays import Floats, Progress, part_of
from knn_core.plane.errors import TEST_POINTS, TEST_STREAM
from knn_core.plane.index import PlaneIndex, blocks
from knn_core.voting import average, averages_by_k

SPAN = (0.0, 10.0)
CURVES: dict[str, Callable[[Floats], Floats]] = {
    "wave": lambda x: 2 * np.sin(x) + 0.2 * (x - 5),
    "line": lambda x: 0.5 * (x - 5),
}


class Sample(NamedTuple):
    """Names `n` positions in `SPAN`, whose targets are a curve plus Gaussian noise."""

    curve: str = "wave"
    n: int = 100
    noise: float = 0.6
    seed: int = 0

    def training(self) -> tuple[Floats, Floats]:
        """Return the positions and their targets."""
        return self._draw(np.random.RandomState(self.seed), self.n)

    def test(self) -> tuple[Floats, Floats]:
        """Return `TEST_POINTS` new positions and their targets."""
        return self._draw(np.random.RandomState([self.seed, TEST_STREAM]), TEST_POINTS)

    def _draw(self, random: np.random.RandomState, n: int) -> tuple[Floats, Floats]:
        uniform = random.random_sample((n, 2))
        x = (SPAN[0] + uniform[:, 0] * (SPAN[1] - SPAN[0])).round(3)
        return x, (CURVES[self.curve](x) + self.noise * ndtri(uniform[:, 1])).round(3)


class CurveErrors(NamedTuple):
    """Root mean squared errors: kNN's at k = 1, 2, 3, ..., and the straight line's in the test."""

    training: Floats
    test: Floats
    line: float


def knn_fit(sample: Sample, k: int, weights: str, places: Floats) -> Floats:
    """Return kNN's prediction at each of `places`."""
    x, y = sample.training()
    index = PlaneIndex(x[:, None])
    parts = [
        average(index.search(places[block, None], k), y, weights)
        for block in blocks(len(places), k)
    ]
    return np.concatenate(parts)


def line_fit(sample: Sample, places: Floats) -> Floats:
    """Return the least-squares line's prediction at each of `places`."""
    return np.asarray(np.polyval(np.polyfit(*sample.training(), deg=1), places))


def curve_errors(
    sample: Sample, weights: str, max_k: int | None = None, progress: Progress | None = None
) -> CurveErrors:
    """Return the errors up to `max_k`, which is n unless given."""
    (x, y), (test_x, test_y), width = sample.training(), sample.test(), max_k or sample.n
    index = PlaneIndex(x[:, None])

    def error_by_k(places: Floats, truth: Floats, report: Progress | None) -> Floats:
        squares = np.zeros(width)
        for block in blocks(len(places), width):
            predicted = averages_by_k(index.search(places[block, None], width), y, weights)
            squares += np.square(predicted - truth[block, None]).sum(axis=0)
            if report:
                report(min(1, block.stop / len(places)))
        return np.sqrt(squares / len(places))

    return CurveErrors(
        error_by_k(x, y, part_of(progress, 0, 0.5)),
        error_by_k(test_x, test_y, part_of(progress, 0.5, 1)),
        float(np.sqrt(np.mean(np.square(line_fit(sample, test_x) - test_y)))),
    )
