"""Kinds of setting. A setting knows its default, this user's value and its text in a link."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Generic, TypeVar

from knn_core.plane.scene import Edit
from knn_explorer.state.session import session_value

T = TypeVar("T")
N = TypeVar("N", int, float)

MAX_EDITS = 2000


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    """A value that lasts for a user's session, on every page. `key` is its name in a link.

    With a `scope`, the user has a separate value for each thing that `scope()` returns.
    """

    key: str
    label: str
    default: T
    _: KW_ONLY
    help: str | None = None
    scope: Callable[[], Hashable] = tuple

    @property
    def value(self) -> T:
        """What this user has chosen."""
        return self._values().get(self.scope(), self.default)

    def set(self, value: T) -> None:
        """Change the value for this user."""
        self._values()[self.scope()] = value

    def load(self, value: T) -> None:
        """Take the value from a link or a file."""
        self.set(value)

    def parse(self, text: str) -> T:
        """Read a value from a link, or raise a ValueError that says what was expected."""
        raise NotImplementedError

    def format(self, value: T) -> str:
        """Write a value for a link."""
        return str(value)

    def _values(self) -> dict[Hashable, T]:
        values: dict[Setting[T], dict[Hashable, T]] = session_value("settings", dict)
        return values.setdefault(self, {})


@dataclass(frozen=True, eq=False)
class Number(Setting[N]):
    """A number in a range. It is whole if its default is."""

    low: N
    high: N
    step: float = 1

    def parse(self, text: str) -> N:
        number = _number(text)
        whole = isinstance(self.default, int)
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            raise ValueError(f"must be a {'whole ' * whole}number from {self.low} to {self.high}")
        return type(self.default)(number)


@dataclass(frozen=True, eq=False)
class Choice(Setting[str]):
    """One of several options. `options` maps each name in a link to its title on screen."""

    options: Mapping[str, str] = field(default_factory=dict)

    def parse(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(f"must be one of {', '.join(self.options)}")
        return text


class Flag(Setting[bool]):
    """On or off."""

    def parse(self, text: str) -> bool:
        if text not in ("0", "1"):
            raise ValueError("must be 0 or 1")
        return text == "1"

    def format(self, value: bool) -> str:
        return str(int(value))


class Position(Setting[tuple[float, float] | None]):
    """A place on the plane, written as x_y. `None` leaves the choice to the page."""

    def parse(self, text: str) -> tuple[float, float]:
        x, _, y = text.partition("_")
        if not math.isfinite(_number(x) + _number(y)):
            raise ValueError("must be two numbers, as in 2.5_-1")
        return float(x), float(y)

    def format(self, value: tuple[float, float] | None) -> str:
        return "_".join(map(repr, value or ()))


class EditList(Setting[tuple[Edit, ...]]):
    """Edits to a scene, written as in a1.5_2.0_1~m4_0.0_1.0~l2_0~e7."""

    _FIELDS: Mapping[str, tuple[str, ...]] = {
        "add": ("x", "y", "label"),
        "move": ("row", "x", "y"),
        "label": ("row", "label"),
        "erase": ("row",),
    }

    @property
    def undoable(self) -> int:
        """How many times `undo` would change something."""
        return len(self.value) + (self.scope() in self._set_aside())

    def load(self, value: tuple[Edit, ...]) -> None:
        """Replace all edits. Those that were there are set aside for `undo`."""
        if self.value not in ((), value):
            self._set_aside()[self.scope()] = self.value
        self.set(value)

    def undo(self) -> None:
        """Take back the last edit or, with none left, bring back those that were set aside."""
        self.set(self.value[:-1] if self.value else self._set_aside().pop(self.scope(), ()))

    def parse(self, text: str) -> tuple[Edit, ...]:
        if text.count("~") >= MAX_EDITS:
            raise ValueError(f"holds more than {MAX_EDITS:,} edits")
        return tuple(map(self._parse_one, text.split("~"))) if text else ()

    def format(self, value: tuple[Edit, ...]) -> str:
        return "~".join(
            edit.action[0] + "_".join(repr(getattr(edit, f)) for f in self._FIELDS[edit.action])
            for edit in value
        )

    def _parse_one(self, text: str) -> Edit:
        try:
            (action,) = (name for name in self._FIELDS if name[0] == text[:1])
            parts = dict(zip(self._FIELDS[action], text[1:].split("_"), strict=True))
            x, y = (float(parts.get(name, 0)) for name in ("x", "y"))
            return Edit(action, int(parts.get("row", 0)), x, y, int(parts.get("label", 0)))
        except ValueError:
            raise ValueError("is cut short or damaged") from None

    def _set_aside(self) -> dict[Hashable, tuple[Edit, ...]]:
        return session_value("edits set aside", dict)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
