"""A user's own photos. The server's memory holds them; the browser keeps the classes' names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count as count_from
from weakref import WeakKeyDictionary

from knn_core.arrays import Array
from knn_core.embeddings.album import MAX_CLASSES, MAX_PHOTOS, MIN_CLASSES, Photo
from knn_core.tables.labels import tidy
from knn_core.tables.notes import count, quote
from knn_explorer.state.session import session_value
from knn_explorer.ui.text import listed
from knn_explorer.views.embeddings.settings import CLASSES, LONGEST_CLASS_NAME, PhotoClass


@dataclass
class Album:
    """One user's photos.

    Attributes:
        photos: The id of each example's class, in the order in which they came.
        version: Counts the changes to the examples.
        query: The photo to classify, if it is not one of the examples.
        asked: Which example to classify otherwise.
        problem: What went wrong with the last attempt to add photos.
    """

    photos: dict[Photo, int] = field(default_factory=dict)
    vectors: WeakKeyDictionary[Photo, Array] = field(default_factory=WeakKeyDictionary)
    version: int = 0
    query: Photo | None = None
    query_name: str = ""
    asked: int = 0
    problem: str = ""


def album() -> Album:
    """Return this user's photos."""
    return session_value("album", Album)


def photo_counts() -> Counter[int]:
    """Count the loaded photos of each class, by its id."""
    return Counter(album().photos.values())


def check_room(more: int) -> None:
    """Refuse photos that would pass the limit."""
    loaded = len(album().photos)
    if loaded + more > MAX_PHOTOS:
        raise ValueError(
            f"The limit is {MAX_PHOTOS} photos. {loaded} are loaded, so {more} more do not fit."
        )


def add_photos(class_id: int, photos: list[Photo], source: str) -> None:
    """Add examples to a class, if it is still there. `source` names where they came from."""
    check_room(len(photos))
    if photos and any(each.id == class_id for each in CLASSES.value):
        album().photos |= dict.fromkeys(photos, class_id)
        album().version += 1
        _change(class_id, photos=photo_counts()[class_id], source=source)


def classes_with(names: Iterable[str]) -> tuple[PhotoClass, ...]:
    """Return the classes as they would be with these names among them.

    A class that is still empty and unnamed makes way.
    """
    classes = list(CLASSES.value)
    unused = [each for each in classes if not each.photos and each.name == f"Class {each.id}"]
    wanted = {class_name(name).casefold(): class_name(name) for name in names}
    unused = [each for each in unused if each.name.casefold() not in wanted]
    for key, name in wanted.items():
        if any(each.name.casefold() == key for each in classes):
            continue
        if unused:
            spare = unused.pop(0)
            classes[classes.index(spare)] = spare._replace(name=name)
        else:
            classes.append(PhotoClass(_free_id(classes), name))
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"That would make {len(classes)} classes, and the limit is {MAX_CLASSES}.")
    return tuple(classes)


def class_name(text: str) -> str:
    """Tidy a name, and cut it to length."""
    return tidy(text)[:LONGEST_CLASS_NAME] or "Unnamed"


def add_class() -> None:
    """Add an empty class."""
    classes = CLASSES.value
    if len(classes) < MAX_CLASSES:
        number = _free_id(classes)
        CLASSES.set((*classes, PhotoClass(number, f"Class {number}")))


def rename_class(class_id: int, text: str) -> None:
    """Rename a class, unless another has that name."""
    name = class_name(text)
    if any(
        each.name.casefold() == name.casefold() and each.id != class_id for each in CLASSES.value
    ):
        album().problem = f"There is already a class called {quote(name)}."
    else:
        album().problem = ""
        _change(class_id, name=name)


def empty_class(class_id: int) -> None:
    """Drop a class's photos."""
    own = album()
    own.photos = {photo: number for photo, number in own.photos.items() if number != class_id}
    own.version += 1
    own.problem = ""
    _change(class_id, photos=0, source="")


def remove_class(class_id: int) -> None:
    """Drop a class and its photos, unless too few classes would be left."""
    if len(CLASSES.value) > MIN_CLASSES:
        empty_class(class_id)
        CLASSES.set(tuple(each for each in CLASSES.value if each.id != class_id))


def gone_notice() -> str:
    """Name the photos that the browser remembers and this session does not have, if any."""
    counts, by_source = photo_counts(), dict[str, list[PhotoClass]]()
    for each in CLASSES.value:
        if each.photos and not counts[each.id]:
            by_source.setdefault(each.source, []).append(each)
    parts = []
    for source, classes in by_source.items():
        names = listed([quote(each.name) for each in classes])
        parts.append(
            f"{count(sum(each.photos for each in classes), 'photo')} of {names}, from {source}"
        )
    if not parts:
        return ""
    return f"No longer loaded: {'; '.join(parts)}. Photos do not outlast a reload. Add them again."


def _change(class_id: int, **changes: object) -> None:
    CLASSES.set(
        tuple(
            each._replace(**changes) if each.id == class_id else each  # type: ignore[arg-type]
            for each in CLASSES.value
        )
    )


def _free_id(classes: Iterable[PhotoClass]) -> int:
    """Return a number that is no class's id, and is not in a name such as "Class 3"."""
    taken = {text for each in classes for text in (f"Class {each.id}", each.name)}
    return next(number for number in count_from(1) if f"Class {number}" not in taken)
