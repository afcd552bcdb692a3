"""What the two tabs have in common: examples, and one representation of them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from knn_core.arrays import Ints, Progress
from knn_core.embeddings.held_out import FoldSearch
from knn_core.embeddings.space import Space
from knn_explorer.server import jobs

T = TypeVar("T")

SAMPLE = "sample"


@dataclass(frozen=True, eq=False)
class Examples:
    """The labelled side of a search.

    Attributes:
        noun: "sentence" or "photo".
        key: Changes whenever the examples do. It is `SAMPLE` for those that all users share.
        classes: Their names, in the order of their numbers. Empty if there are no labels.
        labels: Each example's class number.
        groups: Examples with the same number stay on one side of a split.
    """

    noun: str
    key: Hashable
    classes: Sequence[str]
    labels: Ints
    groups: Ints

    def __len__(self) -> int:
        return len(self.labels)

    def job(self, name: str, label: str, work: Callable[[Progress], T], needs: int) -> T | None:
        """Return the result of slow work on these examples, or draw its progress."""
        kind = f"{self.noun} {name}"
        if self.key == SAMPLE:
            return jobs.shared(kind, SAMPLE, label, work, needs=needs)
        return jobs.private(kind, self.key, label, work, needs=needs)


@dataclass(frozen=True, eq=False)
class Side:
    """The examples and the query in one representation.

    Attributes:
        name: "words", "pixels" or "embedding".
        query: A table of one row, or `None` if nothing is asked.
    """

    name: str
    space: Space
    fold_search: FoldSearch
    query: Any

    @property
    def size(self) -> int:
        """The bytes that the vectors take as floats."""
        vectors = self.space.vectors
        return 4 * int(vectors.size) if isinstance(vectors, np.ndarray) else 12 * int(vectors.nnz)
