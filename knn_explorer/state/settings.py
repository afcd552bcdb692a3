"""Kinds of setting. A setting knows its owner, its default, and how its value is written as text.

All that a user has chosen is one dict of texts. The address, links and browser storage hold those
same texts, so whatever they bring back is exactly what was there.
"""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, TypeVar

from knn_explorer.state.session import session_value

T = TypeVar("T")
N = TypeVar("N", int, float)

MAX_SCOPES = 10  # A scoped setting remembers its value for so many scopes, the latest ones.


def texts() -> dict[str, str]:
    """Return this user's settings that are not at their default, as texts by name."""
    return session_value("settings", dict)


def used() -> set["Setting[Any]"]:
    """Return the settings whose value this run has read."""
    return session_value("settings used", set)


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    """A value that one user has chosen.

    Attributes:
        owner: The page that it belongs to, or "scene" for what Neighbors and Choose k share.
        key: Its name in a link.
        scope: If given, the user has a separate value for each text that it returns.
        has_control: False for what is set by pointing, such as the marker or the page of a
            gallery. A link cannot hide it, and the page does not name it.
        is_place: Whether a change is a step that Back should undo, as a change of tab is.
    """

    owner: str
    key: str
    label: str
    default: T
    _: KW_ONLY
    help: str | None = None
    scope: Callable[[], str] | None = None
    has_control: bool = True
    is_place: bool = False

    @property
    def value(self) -> T:
        """What this user has chosen."""
        used().add(self)
        text = self.text
        if text is None:
            return self.default
        parsed: dict[Setting[T], tuple[str, T]] = session_value("parsed settings", dict)
        if self not in parsed or parsed[self][0] != text:
            try:
                parsed[self] = text, self.parse(text)
            except ValueError:  # The browser kept something that this release cannot read.
                parsed[self] = text, self.default
        return parsed[self][1]

    @property
    def text(self) -> str | None:
        """The value as a link holds it, or `None` at the default."""
        return texts().get(self._name())

    def set(self, value: T) -> None:
        """Change the value for this user."""
        name, text, chosen = self._name(), self.format(value), texts()
        chosen.pop(name, None)
        if text != self.format(self.default):
            chosen[name] = text
        if self.scope:
            family = [other for other in chosen if other.startswith(f"{self._family()}@")]
            for oldest in family[:-MAX_SCOPES]:
                del chosen[oldest]

    def parse(self, text: str) -> T:
        """Read a value from a link, or raise a ValueError that says what was expected."""
        raise NotImplementedError

    def format(self, value: T) -> str:
        """Write a value for a link."""
        return str(value)

    def shorten(self, text: str) -> str:
        """Return what stands for a value's text in the address bar. `parse` must read it."""
        return text

    def describe(self, value: T) -> str:
        """Name a value on screen."""
        return f"{self.label}: {value}"

    def _family(self) -> str:
        return f"{self.owner}.{self.key}"

    def _name(self) -> str:
        return f"{self._family()}@{self.scope()}" if self.scope else self._family()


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
            kind = "whole number" if whole else "number"
            raise ValueError(f"must be a {kind} from {self.low} to {self.high}")
        return type(self.default)(number)

    def format(self, value: N) -> str:
        return str(type(self.default)(value))


@dataclass(frozen=True, eq=False)
class Choice(Setting[str]):
    """One of several options. `options` maps each name in a link to its title on screen."""

    options: Mapping[str, str] = field(default_factory=dict)

    def parse(self, text: str) -> str:
        if text not in self.options:
            raise ValueError(f"must be one of {', '.join(self.options)}")
        return text

    def describe(self, value: str) -> str:
        return f"{self.label}: {self.options[value]}"


class Flag(Setting[bool]):
    """On or off."""

    def parse(self, text: str) -> bool:
        if text not in ("0", "1"):
            raise ValueError("must be 0 or 1")
        return text == "1"

    def format(self, value: bool) -> str:
        return str(int(value))

    def describe(self, value: bool) -> str:
        return f"{self.label}: {'on' if value else 'off'}"


@dataclass(frozen=True, eq=False)
class Text(Setting[str]):
    """Any short text."""

    longest: int = 200

    def parse(self, text: str) -> str:
        if len(text) > self.longest:
            raise ValueError(f"must have at most {self.longest:,} characters")
        return text


class Position(Setting[tuple[float, float] | None]):
    """A place on the plane, written as x_y. `None` leaves the choice to the page."""

    def parse(self, text: str) -> tuple[float, float]:
        x, _, y = text.partition("_")
        if not math.isfinite(_number(x) + _number(y)):
            raise ValueError("must be two numbers, as in 2.5_-1")
        return float(x), float(y)

    def format(self, value: tuple[float, float] | None) -> str:
        return "_".join(str(number) for number in value or ())


@dataclass(frozen=True, eq=False)
class Kept(Setting[T]):
    """Work that is too long or too private for an address. The browser keeps it, for all its tabs.

    `write` turns a value into JSON data. `read` turns that back, and must check it: it comes from
    the browser. If `read` raises, the value is the default. Never change a value in place.
    """

    read: Callable[[Any], T]
    write: Callable[[T], Any] = lambda value: value
    _: KW_ONLY
    has_control: bool = False

    def parse(self, text: str) -> T:
        try:
            return self.read(json.loads(text))
        except (TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError("is damaged") from error

    def format(self, value: T) -> str:
        return json.dumps(self.write(value), separators=(",", ":"))

    def _family(self) -> str:
        return f"kept.{self.owner}.{self.key}"  # keeper.js knows these by their first word.


def tabs(owner: str, **titles: str) -> Choice:
    """Return the setting for a page's tabs. The first is the default."""
    return Choice(owner, "view", "Tabs", next(iter(titles)), titles, is_place=True)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
