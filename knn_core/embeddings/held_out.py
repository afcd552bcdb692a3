"""Accuracy on examples that the search could not see, with near-copies kept together."""

from collections.abc import Callable, Sequence

import numpy as np

from knn_core.arrays import Array, Ints, Progress
from knn_core.curves import Trial
from knn_core.embeddings.space import Space
from knn_core.embeddings.words import WordWeights
from knn_core.evaluation import stratified_folds
from knn_core.neighbors import Neighbors

FOLDS = 5

FoldSearch = Callable[[Ints, Ints, int], Neighbors]
"""Takes training rows, held-out rows and k. Its neighbors count within the training rows."""


def lone_classes(labels: Array, groups: Array) -> Array:
    """Return the classes that lie in a single group, and so cannot be held out and still known."""
    _, first_rows = np.unique(groups, return_index=True)
    return np.setdiff1d(labels, _with_two_or_more(labels[first_rows]))


def group_folds(labels: Array, groups: Array) -> list[tuple[Ints, Ints]]:
    """Return `(training rows, held-out rows)` for each fold. No group is ever split.

    The groups of each class are dealt out in turn. `lone_classes` are never held out. There are
    no more folds than a typical class has groups: a fold that took half of one class and none of
    the others would be outvoted.

    >>> folds = group_folds(np.array([0, 0, 0, 1]), np.array([7, 7, 8, 9]))
    >>> sorted(held_out.tolist() for _, held_out in folds)
    [[0, 1], [2]]
    """
    names, first_rows = np.unique(groups, return_index=True)
    group_labels = labels[first_rows]
    usable = np.isin(group_labels, _with_two_or_more(group_labels))
    if not usable.any():
        return []
    _, groups_a_class = np.unique(group_labels[usable], return_counts=True)
    n_folds = min(FOLDS, int(np.median(groups_a_class)))
    folds = []
    for _, chosen in stratified_folds(group_labels[usable], n_folds):
        held_out = np.isin(groups, names[usable][chosen])
        folds.append((np.flatnonzero(~held_out), np.flatnonzero(held_out)))
    return folds


def held_out_trial(
    search: FoldSearch, labels: Array, groups: Array, max_k: int, progress: Progress | None = None
) -> Trial:
    """Find each example's neighbors in the other folds. Its `accuracy` gives every k at once."""
    folds = group_folds(labels, groups)
    if not folds:
        raise ValueError("No class has two separate examples, so nothing can be held out.")
    k = min(max_k, *(len(training) for training, _ in folds))
    parts = []
    for training, held_out in folds:
        found = search(training, held_out, k)
        parts.append(Neighbors(found.distances, training[found.indices]))
        if progress:
            progress(len(parts) / len(folds))
    scored = np.concatenate([held_out for _, held_out in folds])
    return Trial(Neighbors.stack(parts), labels, labels[scored])


def vector_search(space: Space) -> FoldSearch:
    """Search rows that were made one at a time, and so know nothing of each other."""

    def search(training: Ints, held_out: Ints, k: int) -> Neighbors:
        return Space(space.vectors[training], space.metric).search(space.vectors[held_out], k)

    return search


def word_search(texts: Sequence[str]) -> FoldSearch:
    """Search by words, whose weights come from each fold's training texts alone."""

    def search(training: Ints, held_out: Ints, k: int) -> Neighbors:
        weights = WordWeights([texts[row] for row in training])
        queries = weights.vectors_of([texts[row] for row in held_out])
        return weights.space.search(queries, k)

    return search


def _with_two_or_more(labels: Array) -> Array:
    classes, counts = np.unique(labels, return_counts=True)
    return np.asarray(classes[counts >= 2])
