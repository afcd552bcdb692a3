"""Edits to the scene as a setting, and the replaced scenes that Undo brings back."""

import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import streamlit as st

from knn_core.plane.scene import Edit, Recipe, make_scene
from knn_explorer.state import links
from knn_explorer.state.pages import Params
from knn_explorer.state.settings import Flag, Kept, Setting

MAX_EDITS = 2000
MAX_REPLACED = 10  # Undo goes back through so many replaced scenes.
MAX_IN_ADDRESS = 1000  # Characters. Longer edits stay in the browser, and the address names them.

_FIELDS = {
    "add": ("x", "y", "label"),
    "move": ("row", "x", "y"),
    "label": ("row", "label"),
    "erase": ("row",),
}

Edits = tuple[Edit, ...]


class Edited(NamedTuple):
    """An edited scene: the parameters of its data, its recipe's name, and its edits as text."""

    data: Params
    recipe: str
    edits: str


def _read_scene(stored: Any) -> Edited:
    data, recipe, edits = stored
    return Edited({str(key): str(text) for key, text in data.items()}, str(recipe), str(edits))


# The browser keeps these, so that a link opened in this tab or a new one cannot lose edits either.
_SHOWN = Kept[Edited | None]("scene", "shown", "Edited scene on screen", None, _read_scene)
_REPLACED = Kept[tuple[Edited, ...]](
    "scene", "replaced", "Replaced scenes", (), lambda stored: tuple(map(_read_scene, stored))
)
_JUST_REPLACED = Flag("scene", "just-replaced", "Say that edits were replaced", False)


@dataclass(frozen=True, eq=False)
class EditList(Setting[Edits]):
    """Edits, written as in a1.5_2.0_1~m4_0.0_1.0~l2_0~e7. Each recipe has its own.

    The user's tools call `edit`, `reset` and `undo`. Any other change replaces the user's work,
    and `offer_undo` says so. `data` are the settings that make the recipe.
    """

    data: tuple[Setting[Any], ...]

    @property
    def undoable(self) -> int:
        """How many times `undo` would change something."""
        return len(self.value) + len(_REPLACED.value)

    def edit(self, edits: Edits) -> None:
        """Change the edits at the user's wish."""
        self.set(edits)
        _SHOWN.set(self._on_screen())
        _JUST_REPLACED.set(False)

    def reset(self) -> None:
        """Take back all edits at once."""
        self.set(())
        self._notice_replacement()

    def undo(self) -> None:
        """Take back the last edit, or bring back the scene that was replaced last."""
        if self.value and not _JUST_REPLACED.value:
            self.edit(self.value[:-1])
        elif _REPLACED.value:
            *earlier, last = _REPLACED.value
            _REPLACED.set(tuple(earlier))
            links.apply(self.data, last.data)
            self.edit(self.parse(last.edits))

    def offer_undo(self) -> None:
        """Say so if edited points have been replaced. Every view of the scene draws this."""
        self._notice_replacement()
        with st.container(key="undo-notice", horizontal=True, vertical_alignment="center"):
            if _JUST_REPLACED.value:
                st.markdown("Your edited points were replaced.", width="content")
                undo = st.button("Bring them back", icon=":material/undo:", type="primary")
                st.button("OK", key="undo-notice-ok", on_click=_JUST_REPLACED.set, args=(False,))
                if undo:
                    self.undo()
                    st.rerun()  # The data may change, and its controls lie outside any fragment.

    def check_against(self, recipe: Recipe) -> list[str]:
        """Drop a link's edits if they do not fit its data, and say so."""
        try:
            make_scene(recipe).edited(self.value)
        except ValueError as error:
            self.set(())
            return [f"Its edits do not fit its data. {error}"]
        return []

    def parse(self, text: str) -> Edits:
        if text.startswith("@"):
            text = self._look_up(text)
        if text.count("~") >= MAX_EDITS:
            raise ValueError(f"holds more than {MAX_EDITS:,} edits")
        return tuple(map(_parse_edit, text.split("~"))) if text else ()

    def format(self, value: Edits) -> str:
        return "~".join(map(_format_edit, value))

    def shorten(self, text: str) -> str:
        return text if len(text) <= MAX_IN_ADDRESS else _name_of(text)

    def describe(self, value: Edits) -> str:
        return "1 edit" if len(value) == 1 else f"{len(value):,} edits"

    def _look_up(self, name: str) -> str:
        """Find the edits that an address names. Back names the first part of a later list."""
        length = name[1:].partition(".")[0]
        scenes = filter(None, [_SHOWN.value, *_REPLACED.value])
        for text in [self.text or "", *(scene.edits for scene in scenes)]:
            if length.isdecimal() and _name_of(text[: int(length)]) == name:
                return text[: int(length)]
        raise ValueError("stands for edits that only the browser that made them has")

    def _on_screen(self) -> Edited | None:
        if self.text is None:
            return None
        return Edited(links.params_of(self.data), self._name(), self.text)

    def _notice_replacement(self) -> None:
        before, now = _SHOWN.value, self._on_screen()
        if before == now:
            return
        _SHOWN.set(now)
        replaced = [scene for scene in _REPLACED.value if not _holds(now, scene)]
        if before and not _holds(now, before):
            replaced = [scene for scene in replaced if scene != before] + [before]
            _JUST_REPLACED.set(True)
        elif len(replaced) < len(_REPLACED.value):
            _JUST_REPLACED.set(False)  # They came back by another way, such as Forward.
        _REPLACED.set(tuple(replaced[-MAX_REPLACED:]))


def _holds(scene: Edited | None, other: Edited) -> bool:
    """Return whether a scene has all of another's edits, on the same data."""
    if scene is None or scene.recipe != other.recipe:
        return False
    return f"{scene.edits}~".startswith(f"{other.edits}~")


def _name_of(text: str) -> str:
    return f"@{len(text)}.{hashlib.blake2b(text.encode(), digest_size=5).hexdigest()}"


def _format_edit(edit: Edit) -> str:
    return edit.action[0] + "_".join(str(getattr(edit, name)) for name in _FIELDS[edit.action])


def _parse_edit(text: str) -> Edit:
    try:
        (action,) = (name for name in _FIELDS if name[0] == text[:1])
        parts = dict(zip(_FIELDS[action], text[1:].split("_"), strict=True))
        x, y = (float(parts.get(name, 0)) for name in ("x", "y"))
        return Edit(action, int(parts.get("row", 0)), x, y, int(parts.get("label", 0)))
    except ValueError:
        raise ValueError("is cut short or damaged") from None
