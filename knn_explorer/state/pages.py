"""The pages by name, and what a page's address holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from knn_explorer.state.settings import Choice, Flag, Setting, Text

Params = dict[str, str]
HOME = ""


class Link(NamedTuple):
    """A page, and the parameters of a view of it."""

    page: str
    params: Params


class PageInfo(NamedTuple):
    """How the navigation presents a page."""

    title: str
    listed: bool = True


PAGES = {
    "neighbors": PageInfo("Neighbors"),
    "mnist": PageInfo("MNIST"),
    "choose_k": PageInfo("Choose k"),
    "draw": PageInfo("Draw"),
    "limits": PageInfo("Limits"),
    "dimensions": PageInfo("Dimensions"),
    "embeddings": PageInfo("Embeddings"),
    "your_data": PageInfo("Your data"),
    "lab": PageInfo("Lab"),
    "room": PageInfo("Room", listed=False),
}


@dataclass(frozen=True, eq=False)
class Page:
    """What a page keeps in its address.

    Attributes:
        settings: In the order in which a link is read: a scoped one after what it depends on.
        tabs: The choice of tab, if the page has several.
        parts: Other things that a link can hide: their titles by key.
        from_version_1: Turns the parameters of a version 1 link into today's link.
        check: Runs after a link is read. It mends settings that contradict each other, and
            returns a notice for each.
    """

    name: str
    settings: tuple[Setting[Any], ...] = ()
    tabs: Choice | None = None
    parts: Mapping[str, str] = field(default_factory=dict)
    from_version_1: Callable[[Params], Link] | None = None
    check: Callable[[], list[str]] = list

    @cached_property
    def hide(self) -> Text:
        """The keys of what a link has hidden on this page, joined by full stops."""
        return Text(self.name, "hide", "Hidden", "", longest=500, has_control=False)

    @cached_property
    def lock(self) -> Flag:
        """Whether the link withholds the control that shows hidden things again."""
        return Flag(self.name, "lock", "Locked", False, has_control=False)

    @cached_property
    def in_link(self) -> tuple[Setting[Any], ...]:
        """All that a link to this page holds."""
        first = (self.tabs,) if self.tabs else ()
        return (*first, *self.settings, self.hide, self.lock)

    @cached_property
    def hideable(self) -> dict[str, str]:
        """The titles of what a link can hide, by key."""
        controls = {setting.key: setting.label for setting in self.in_link if setting.has_control}
        parts = {"answer": "The answer", "more": "Everything under More", "code": "Show the code"}
        return {**self.parts, **parts, **controls}
