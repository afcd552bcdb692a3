"""A table as the page holds it, and the tokens that name its columns in an address."""

import hashlib
import json
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property

from knn_core.tables.columns import Column, describe
from knn_core.tables.notes import short_names
from knn_core.tables.proposal import propose_target
from knn_core.tables.reading.table import Table
from knn_core.tables.samples import load_sample
from knn_explorer.views.your_data.settings import SAMPLE_TITLES

_TITLE_LETTERS = 34  # What a drop-down list shows on a phone.


@dataclass(frozen=True, eq=False)
class Source:
    """A table that has been read.

    Attributes:
        sample: Its key, if it is a sample. Work on a sample is shared by all users.
        key: Tells it from every other table in memory.
    """

    name: str
    table: Table
    columns: dict[str, Column]
    proposed_target: str
    sample: str = ""
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @cached_property
    def id(self) -> str:
        """What its choices are kept under. They fit any file with the same column names."""
        return self.sample or f"file-{digest(json.dumps(list(self.columns)).encode())}"

    @cached_property
    def tokens(self) -> dict[str, str]:
        """Each column's name, by its token."""
        return {self.token(name): name for name in self.columns}

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each column's name, cut to a length at which it still differs from the others."""
        return short_names(list(self.columns), _TITLE_LETTERS)

    def token(self, text: str) -> str:
        """Return what stands for a column's name, or for a cell, in an address."""
        return text if self.sample else digest(text.encode())

    def options(self, names: Iterable[str]) -> dict[str, str]:
        """Return some columns' titles, by token."""
        return {self.token(name): self.titles[name] for name in names}


def digest(data: bytes) -> str:
    """Return a short hash."""
    return hashlib.sha256(data).hexdigest()[:8]


def source_of(name: str, table: Table, sample: str = "") -> Source:
    """Look a table over."""
    columns = describe(table.frame)
    return Source(name, table, columns, propose_target(table.frame, columns), sample)


@cache
def sample_source(key: str) -> Source:
    """Return a sample, which all users share."""
    return source_of(SAMPLE_TITLES[key], load_sample(SAMPLE_TITLES[key]), key)
