"""The Photos tab: neighbors by pixels, beside neighbors by what a photo shows."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Ints, Progress
from knn_core.embeddings.album import Photo, photo_groups
from knn_core.embeddings.pictures import SQUARE_SIDE
from knn_core.embeddings.scenes import THINGS, Scene, render, sample_scenes
from knn_explorer.server import jobs
from knn_explorer.server.budget import budget
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components.camera import ClassButton, Frame, camera, jpeg_url, new_frames
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import live, try_this
from knn_explorer.ui.palette import style
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.ui.text import as_sentence
from knn_explorer.views.embeddings import own_photos, photo_uploads, settings
from knn_explorer.views.embeddings.comparison import compare
from knn_explorer.views.embeddings.downloads import downloads_button
from knn_explorer.views.embeddings.examples import SAMPLE, Examples
from knn_explorer.views.embeddings.own_photos import album
from knn_explorer.views.embeddings.photo_sides import PhotoSet, photo_comparison, photo_downloads
from knn_explorer.views.embeddings.script import own_photos_script, scenes_script
from knn_explorer.views.embeddings.settings import CLASSES, PHOTO_SOURCE, K

# Widths at which the model sees a photo. docs/embeddings.md has each one's accuracy and cost.
SCENE_SIZE = 98  # Quick enough to follow a slider. On other seeds' scenes, 112 did no better.
OWN_SIZE = 140  # Within a point of the full 224 on real photos, at under half the time.

_PANEL_KEYS = ("more", "download", "code", "share", "why", "teach")
_NOTHING = np.empty(0, np.intp)


def show(actions: DeltaGenerator) -> None:
    """Draw the tab."""
    row = st.container(horizontal=True, gap="xsmall", vertical_alignment="center")
    with row:
        is_sample = controls.buttons(PHOTO_SOURCE, labelled=False) == "sample"
    if is_sample:
        row.caption("Synthetic scenes", width="content")
        _show_scenes(actions)
    else:
        _show_own(actions, row)


def _show_scenes(actions: DeltaGenerator) -> None:
    with actions:
        show_the_code(lambda: scenes_script(_scene(), SCENE_SIZE), "photos_knn.py")
    _ask_scene()
    downloads_button(lambda: _with_scenes(photo_downloads))
    try_this(
        "Change the background, then the light. Which neighbors follow the setting, and which "
        "the object? How much cover or turning does it take to fool the embedding?"
    )
    st.caption(
        f"The {len(sample_scenes())} examples are synthetic, drawn from a fixed seed. "
        "The embedding is DINOv2-small’s. Choose “Your own” for a camera or real photos."
    )


@live
def _ask_scene() -> None:
    question, answer = st.columns([2, 3], gap="small")
    with question:
        picture, sliders = st.columns(2, gap="small", wrap=False)
        with sliders, st.container(gap=None):
            controls.scale(settings.BACKGROUND)
            for setting in (settings.LIGHT, settings.COVER, settings.POSE):
                controls.slider(setting)
        scene = _scene()
        query = remembered("scene", scene, lambda: Photo.of(render(scene)))
        with picture, st.container(gap="xsmall"):
            alt = f"A synthetic {scene.thing} on {scene.background}"
            st.image(jpeg_url(query.jpeg), width="stretch", alt=alt)
            controls.select(settings.THING, width=None)
        k = controls.slider(K)
    with answer:
        _with_scenes(lambda photos: compare(photo_comparison(photos, query, _NOTHING), k))


def _scene() -> Scene:
    light, cover = settings.LIGHT.value / 100, settings.COVER.value / 100
    return Scene(settings.THING.value, settings.BACKGROUND.value, light, cover, settings.POSE.value)


def _with_scenes(draw: Callable[[PhotoSet], None]) -> None:
    if photos := jobs.shared("scenes", None, "Drawing the scenes", _draw_scenes):
        draw(photos)


def _draw_scenes(_: Progress) -> PhotoSet:
    scenes = sample_scenes()
    labels = np.array([THINGS.index(scene.thing) for scene in scenes])
    examples = Examples("photo", SAMPLE, THINGS, labels, np.arange(len(scenes)))
    photos = [Photo.of(render(scene)) for scene in scenes]
    return PhotoSet(examples, photos, SCENE_SIZE, WeakKeyDictionary())


def _show_own(actions: DeltaGenerator, row: DeltaGenerator) -> None:
    with st.container(key="reading"):
        photo_uploads.read_arrivals()
    with row:
        with st.popover("Classes"), st.container(width=330, gap="xsmall"):
            photo_uploads.classes_panel()
        photo_uploads.upload_button()
    with actions:
        show_the_code(_own_script, "photos_knn.py")
    _ask_own(_around_camera())
    downloads_button(_own_downloads)
    try_this(
        "Give each class two bursts, then move to another wall or switch off a lamp. "
        "Nothing is trained: a photo votes as soon as it is added."
    )
    st.caption(
        "Photos and camera frames go to the server. They stay in its memory, for you alone, and "
        "are never written to disk. Leaving or reloading ends your access to them, and the server "
        f"drops them some ten minutes later. {photo_uploads.limits_text()}"
    )


def _around_camera() -> object:
    """Return what can change outside the camera's fragment, beyond the settings."""
    panels = [bool(st.session_state.get(key)) for key in _PANEL_KEYS]
    names = [(each.id, each.name) for each in CLASSES.value]
    return panels, names, photo_uploads.arrived()


@live
def _ask_own(drawn_around: object) -> None:
    for frame in new_frames("camera"):
        _take_frame(frame)
    # Streamlit sends a click that falls in the same tick as a frame to the fragment alone.
    if _around_camera() != drawn_around:
        st.rerun()
    photos = _own_set()
    query, caption, left_out = _own_query(photos)
    available = len(album().photos) - len(left_out)
    question, answer = st.columns([2, 3], gap="small")
    with question:
        counts = own_photos.photo_counts()
        buttons = [
            ClassButton(each.id, style(number, each.name), counts[each.id])
            for number, each in enumerate(CLASSES.value)
        ]
        camera("camera", buttons, query.jpeg if query else None, caption, SQUARE_SIDE)
        k = controls.slider(K, available or None)
    with answer:
        with st.container(key="photo-notices"):
            if album().problem:
                st.error(as_sentence(album().problem))
            if gone := own_photos.gone_notice():
                st.warning(as_sentence(gone))
        if photos is None or query is None or not available:
            how = (
                "Start the camera and hold a class’s button, or upload them. "
                "They go to the server, and stay in its memory for you alone."
            )
            statement("verdict", "Add photos to two classes or more.", how)
            return
        compare(photo_comparison(photos, query, left_out), k)
        st.button("Classify another example", icon=":material/skip_next:", on_click=_next_example)


def _take_frame(frame: Frame) -> None:
    own = album()
    try:
        own.query = Photo.of_jpeg(frame.jpeg, frame.burst)
        own.query_name = "The camera’s last frame"
        if frame.class_id is not None:
            if budget().free() < 0:
                raise ValueError("The server’s memory is full, so the frame was not added.")
            own_photos.add_photos(frame.class_id, [own.query], "the camera")
            own.problem = ""
    except ValueError as error:
        own.problem = str(error)


def _own_set() -> PhotoSet | None:
    """Return the user's examples, once two classes have some."""
    own, classes = album(), CLASSES.value
    names = [each.name for each in classes]
    key = own.version, tuple(names)

    def make() -> PhotoSet | None:
        if len(own_photos.photo_counts()) < 2:
            return None
        numbers = {each.id: number for number, each in enumerate(classes)}
        photos = list(own.photos)
        labels = np.array([numbers[class_id] for class_id in own.photos.values()])
        examples = Examples("photo", key, names, labels, photo_groups(photos, labels))
        return PhotoSet(examples, photos, OWN_SIZE, own.vectors)

    return remembered("own photos", key, make)


def _own_query(photos: PhotoSet | None) -> tuple[Photo | None, str, Ints]:
    """Return the photo to classify, its caption, and the examples that it may not find."""
    own = album()
    if own.query is not None or photos is None:
        return own.query, own.query_name, _NOTHING
    order = np.random.default_rng(0).permutation(len(photos.photos))
    row = order[own.asked % len(order)]
    groups = photos.examples.groups
    caption = f"Held out: {photos.class_names[row]}"
    return photos.photos[row], caption, np.flatnonzero(groups == groups[row])


def _next_example() -> None:
    album().query, album().query_name = None, ""
    album().asked += 1


def _own_downloads() -> None:
    if photos := _own_set():
        photo_downloads(photos)
    else:
        st.caption("Add photos to two classes first.")


def _own_script() -> str:
    photos = _own_set()
    query, _, left_out = _own_query(photos)
    if photos is None or query is None:
        return "# Add photos to two classes first.\n"
    return own_photos_script(photos, query, left_out)
