"""The mistakes that students make in kNN, and the answers that each one leads to."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints, Progress
from knn_core.lessons.task import SAME_DISTANCE, Measure, Task
from knn_core.metrics import get_metric
from knn_core.neighbors import Neighbors
from knn_core.search.direct import smallest

# How many wrong answers a mistake must reproduce to be named on the answers alone. Any small fault
# turns the same few close votes, so a match of one or two is mostly luck. The rarer a mistake, the
# more it takes. These were chosen on seeds 0-4 and 100-105; benchmarks/grading.py reports others.
_OTHER_ODD_K = 1  # An odd k cannot hide behind a tie, and 3 and 7 are what tutorials use.
_COMMON = 3
_LESS_COMMON = 4
_RARE = 10

_WRONG_KS = range(1, 31)  # And those within 2 of the task's.
_ROOM_FOR_TIES = 100  # Neighbors kept beyond the k-th.
_EUCLIDEAN = get_metric("euclidean").between


class Mistake(NamedTuple):
    """One way to go wrong.

    Attributes:
        finding: What to tell the student. Variants of one mistake share it.
        evidence: How many wrong answers it must reproduce.
        k: How many neighbors vote.
        rows: The training rows that may be among them, shape (queries, any), filled up with -1.
        possible: The classes that the program may answer, shape (queries, classes).
        usual: Its answers under each of the common rules for ties, shape (rules, queries).
        is_wrong_k: Whether k is all that is wrong.
    """

    finding: str
    evidence: int
    k: int
    rows: Array
    possible: Bools
    usual: Ints
    is_wrong_k: bool = False


def common_mistakes(task: Task, progress: Progress | None = None) -> list[Mistake]:
    """Make each mistake on the task, one at a time."""
    euclidean = task.distances(_EUCLIDEAN)
    ranked = _ranked(euclidean, max(*_WRONG_KS, task.k + 2))
    mistakes = [*_wrong_ks(task, ranked), *_wrong_slices(task, ranked), *_wrong_votes(task, ranked)]
    farthest = _ranked(euclidean.max() - euclidean, task.k)
    finding = "it takes the farthest points, not the nearest"
    mistakes.append(_voted(task, farthest, task.k, finding, _RARE))
    wrong_distances = list(_wrong_distances(task))
    for done, (finding, evidence, measure) in enumerate(wrong_distances):
        if progress:
            progress(done / len(wrong_distances))
        ranked = _ranked(task.distances(measure), task.k)
        mistakes.append(_voted(task, ranked, task.k, finding, evidence))
    return mistakes


def correct_program(task: Task) -> Mistake:
    """Describe a program with no mistake in the same terms."""
    return _voted(task, task.nearest, task.k, "", 0)


def _wrong_ks(task: Task, ranked: Neighbors) -> Iterator[Mistake]:
    close_ks = range(task.k - 2, task.k + 3)
    for k in sorted({*_WRONG_KS, *close_ks} - {task.k}):
        if not 1 <= k <= len(task.points):
            continue
        if k % 2 == 1 and (k in close_ks or k <= 5):
            evidence = _OTHER_ODD_K
        elif k in close_ks or k <= 10:
            evidence = _LESS_COMMON
        else:
            evidence = _RARE
        finding = "only the nearest neighbor decides, as at k = 1" if k == 1 else f"it uses k = {k}"
        mistake = _voted(task, ranked, k, finding, evidence)._replace(is_wrong_k=True)
        if k == 2:  # If ties go to the nearer one, the finding for k = 1 is true of it.
            mistake = mistake._replace(usual=mistake.usual[:2])
        yield mistake


def _wrong_slices(task: Task, ranked: Neighbors) -> Iterator[Mistake]:
    def starting_at(place: int) -> Neighbors:
        return Neighbors(ranked.distances[:, place:], ranked.indices[:, place:])

    if task.k < len(task.points):
        yield _voted(task, starting_at(1), task.k, "it skips the nearest neighbor", _COMMON)
    for place in (task.k - 1, task.k):
        if 0 < place < len(task.points) and task.k > 1:
            finding = f"only neighbor number {place + 1} votes"
            yield _voted(task, starting_at(place), 1, finding, _LESS_COMMON)


def _wrong_votes(task: Task, ranked: Neighbors) -> Iterator[Mistake]:
    right = correct_program(task)

    def answering(finding: str, evidence: int, answers: Array) -> Mistake:
        possible = answers[:, None] == np.arange(len(task.names))
        return Mistake(finding, evidence, task.k, right.rows, possible, answers[None])

    distances, rows = ranked.first(task.k)
    ballots, gaps = task.codes[rows], np.maximum(distances, 1e-12)
    for weights in (1 / gaps, 1 / gaps**2):
        winners = task.tally(ballots, weights).argmax(axis=1)
        yield answering("it weights the votes by distance", _COMMON, winners)
    for word, labels in (
        ("highest", ballots.max(axis=1)),
        ("lowest", ballots.min(axis=1)),
        ("mean", ballots.mean(axis=1)),
        ("mean", ballots.mean(axis=1).round()),
        ("median", np.median(ballots, axis=1)),
    ):
        if word in ("highest", "lowest") or task.names[0].isdigit():
            finding = f"it takes the {word} of the neighbors' labels, not the most common one"
            yield answering(finding, _LESS_COMMON, labels.astype(np.intp))
    counts = task.tally(ballots, np.ones_like(gaps))
    counts[counts == 0] = np.inf
    rarest = counts == counts.min(axis=1, keepdims=True)
    usual = np.vstack([_settle_ties(rarest, ballots), _settle_ties(rarest, ballots[:, ::-1])])
    finding = "it picks the neighbors' least common label"
    yield Mistake(finding, _LESS_COMMON, task.k, right.rows, rarest, usual)


def _wrong_distances(task: Task) -> Iterator[tuple[str, int, Measure]]:
    evidence = {"manhattan": _COMMON, "chebyshev": _LESS_COMMON, "cosine": _COMMON}
    for name in evidence:
        finding = f"it uses {name.title()} distance, not Euclidean"
        yield finding, evidence[name], get_metric(name).between
    yield "it adds the differences before it squares them", _RARE, _gap_of_sums
    yield "it ranks by the dot product, not by distance", _RARE, lambda a, b: -1.0 * a @ b.T
    for scaling in _scalings(task):
        finding = "it scales the features, and the task is to use them as they are"
        yield finding, _COMMON, partial(_after, scaling)
    yield from _wrong_on_pixels() if task.is_images else _wrong_on_the_plane()


def _wrong_on_pixels() -> Iterator[tuple[str, int, Measure]]:
    for term in (
        lambda query, rows: np.square(rows - query),
        lambda query, rows: np.square(rows - query, dtype=np.uint16),
        lambda query, rows: np.square(query - rows, dtype=np.uint16),
        lambda query, rows: rows - query,
        lambda query, rows: query - rows,
    ):
        finding = "uint8 overflow. Convert the pixels to float before you subtract"
        yield finding, _COMMON, partial(_sum_of, term)
    finding = "it divides only one of the two sets of images by 255"
    yield finding, _RARE, lambda queries, rows: _EUCLIDEAN(queries, rows / 255)
    yield finding, _RARE, lambda queries, rows: _EUCLIDEAN(queries / 255, rows)


def _wrong_on_the_plane() -> Iterator[tuple[str, int, Measure]]:
    yield "it uses only x", _LESS_COMMON, partial(_after, lambda rows: rows[:, :1])
    yield "it uses only y", _LESS_COMMON, partial(_after, lambda rows: rows[:, 1:])
    yield "it swaps x and y in one of the files", _RARE, lambda a, b: _EUCLIDEAN(a[:, ::-1], b)
    for whole in (np.trunc, np.round):
        yield "it makes the coordinates whole numbers", _LESS_COMMON, partial(_after, whole)


def _scalings(task: Task) -> Iterator[Callable[[Array], Array]]:
    """Yield standardizing and min-max scaling. Shifting both sets changes no distance."""
    squares = np.einsum("rc,rc->c", task.points, task.points, dtype=np.float64)
    variance = squares / len(task.points) - task.points.mean(axis=0) ** 2
    for spread in (np.sqrt(np.maximum(variance, 0)), np.ptp(task.points, axis=0).astype(float)):
        yield partial(np.multiply, 1 / np.where(spread > 0, spread, 1))


def _after(change: Callable[[Array], Array], queries: Array, rows: Array) -> Array:
    return _EUCLIDEAN(change(queries), change(rows))


def _sum_of(term: Measure, queries: Array, rows: Array) -> Array:
    return np.array([term(query, rows).sum(axis=1, dtype=np.uint32) for query in queries])


def _gap_of_sums(queries: Array, rows: Array) -> Array:
    sums = (each.sum(axis=1, dtype=np.float64) for each in (queries, rows))
    return np.asarray(np.abs(np.subtract.outer(*sums)))


def _ranked(table: Floats, k: int) -> Neighbors:
    from_zero_up = np.abs(table - min(table.min(), 0))
    return smallest(from_zero_up, min(k + _ROOM_FOR_TIES, table.shape[1]))


def _voted(task: Task, ranked: Neighbors, k: int, finding: str, evidence: int) -> Mistake:
    """Return the mistake of a plain vote among the first k of `ranked`."""
    ballots = task.codes[ranked.indices[:, :k]]
    counts = task.tally(ballots, np.ones(ballots.shape))
    usual = _settle_ties(counts == counts.max(axis=1, keepdims=True), ballots)
    near_enough = ranked.distances <= ranked.distances[:, [k - 1]] * (1 + SAME_DISTANCE)
    rows = np.where(near_enough, ranked.indices, -1)[:, near_enough.any(axis=0)].astype(np.int32)
    return Mistake(finding, evidence, k, rows, task.possible_winners(ranked, k), usual)


def _settle_ties(leaders: Bools, ballots: Ints) -> Ints:
    """Pick a leader as `argmax` does, as sorting in reverse does, and as `Counter` does."""
    lowest = leaders.argmax(axis=1)
    highest = leaders.shape[1] - 1 - leaders[:, ::-1].argmax(axis=1)
    first_met = np.take_along_axis(leaders, ballots, axis=1).argmax(axis=1)
    return np.array([lowest, highest, ballots[np.arange(len(ballots)), first_met]])
