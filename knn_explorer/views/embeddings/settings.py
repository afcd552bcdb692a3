"""What a user can set on Embeddings."""

from typing import Any, NamedTuple

from knn_core.embeddings.album import MAX_CLASSES, MIN_CLASSES
from knn_core.embeddings.scenes import BACKGROUNDS, THINGS
from knn_explorer.state.model import VoteSettings, k_setting
from knn_explorer.state.pages import Page
from knn_explorer.state.settings import Choice, Kept, Number, Text, tabs

OWNER = "embeddings"
MAX_K = 25
LONGEST_SENTENCE = 500
LONGEST_CLASS_NAME = 40

TABS = tabs(OWNER, sentences="Sentences", photos="Photos")
K = k_setting(OWNER, MAX_K)
WEIGHTS = VoteSettings(OWNER).weights
SHOW = Choice(
    OWNER,
    "show",
    "Show",
    "neighbors",
    {"neighbors": "Neighbors", "map": "Map", "accuracy": "Accuracy"},
)

_SOURCES = {"sample": "Sample", "own": "Your own"}
SENTENCE_SOURCE = Choice(OWNER, "sentences", "Sentences", "sample", _SOURCES)
PHOTO_SOURCE = Choice(OWNER, "photos", "Photos", "sample", _SOURCES)

EXAMPLES = {
    "Paraphrase": "Our physician treats migraines",
    "Same words": "The team won the final match",
    "Negation": "No fever, no cough, no headache: I am just hungry",
}
SENTENCE = Text(OWNER, "q", "Type a sentence", EXAMPLES["Paraphrase"], longest=LONGEST_SENTENCE)

THING = Choice(OWNER, "object", "Object", "mug", {name: name for name in THINGS})
BACKGROUND = Choice(OWNER, "background", "Background", "sand", {name: name for name in BACKGROUNDS})
LIGHT = Number(OWNER, "light", "Light (%)", 110, 30, 150, 5)
COVER = Number(OWNER, "cover", "Cover (%)", 0, 0, 90, 5)
POSE = Number(OWNER, "pose", "Pose (degrees)", 0, -180, 180, 10)

PAGE = Page(
    OWNER,
    (
        SENTENCE_SOURCE,
        PHOTO_SOURCE,
        SENTENCE,
        THING,
        BACKGROUND,
        LIGHT,
        COVER,
        POSE,
        K,
        WEIGHTS,
        SHOW,
    ),
    TABS,
)

# All that follows is the user's own, and stays out of the address.

OWN_SENTENCE = Text(OWNER, "own", "Type a sentence", "", longest=LONGEST_SENTENCE)


class SentenceRecord(NamedTuple):
    """What the browser keeps of a user's sentences.

    Attributes:
        name: What to call them, such as the name of their file.
        pasted: The lines themselves, if they were pasted and are few enough to keep.
        label_column: Empty if there are no labels.
    """

    name: str = ""
    pasted: str = ""
    text_column: str = ""
    label_column: str = ""


class PhotoClass(NamedTuple):
    """What the browser keeps of a class: enough to say which photos are gone after a reload."""

    id: int
    name: str
    photos: int = 0
    source: str = ""


def _read_sentences(data: Any) -> SentenceRecord:
    return SentenceRecord(*map(str, data))


def _read_classes(data: Any) -> tuple[PhotoClass, ...]:
    classes = tuple(
        PhotoClass(int(number), str(name)[:LONGEST_CLASS_NAME], int(photos), str(source))
        for number, name, photos, source in data
    )
    if not MIN_CLASSES <= len({each.id for each in classes}) == len(classes) <= MAX_CLASSES:
        raise ValueError("is damaged")
    return classes


SENTENCE_RECORD = Kept(OWNER, "sentences", "Your sentences", SentenceRecord(), _read_sentences)
CLASSES: Kept[tuple[PhotoClass, ...]] = Kept(
    OWNER,
    "classes",
    "Your classes",
    (PhotoClass(1, "Class 1"), PhotoClass(2, "Class 2")),
    _read_classes,
)
