"""The drawing canvas, the answer to each stroke, and the digits that this user has taught."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from knn_core.arrays import Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import (
    DigitReader,
    prepare_picture,
    render_canvas,
    render_strokes,
)
from knn_core.images.mnist_frame import SHAPE
from knn_core.images.photo.decoding import MAX_BYTES
from knn_explorer.images import image_sets
from knn_explorer.images.answer import beside, image_verdict, neighbor_tiles
from knn_explorer.images.image_sets import MAX_IMAGE_K, Setup, method_note
from knn_explorer.server import jobs
from knn_explorer.state.session import session_value
from knn_explorer.ui import controls
from knn_explorer.ui.components.sketchpad import PEN, SIZE, Strokes, drawn_strokes, sketchpad
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import live, try_this
from knn_explorer.views.draw.settings import PREPARE, READER, K

MAX_TAUGHT = 100

# A small 3 in a corner: only the preparation makes it readable.
_TURN = np.linspace(-2.4, np.pi / 2, 16)
_TOP = np.column_stack([55 + 22 * np.cos(_TURN), 52 + 18 * np.sin(_TURN)]).round()
EXAMPLE: Strokes = [[*map(tuple, _TOP.tolist()), *((x, 140 - y) for x, y in _TOP[::-1].tolist())]]


@dataclass
class _Desk:
    """What one user has drawn, uploaded and taught."""

    strokes: Strokes = field(default_factory=lambda: EXAMPLE)
    photo: bytes | None = None
    uploads: int = 0
    taught: list[tuple[Pixels, int]] = field(default_factory=list)

    def take_photo(self, key: str) -> None:
        self.photo = st.session_state[key] and st.session_state[key].getvalue()

    def teach(self, image: Pixels, digit: int) -> None:
        if len(self.taught) < MAX_TAUGHT:
            self.taught.append((image, digit))
        else:
            st.toast(f"You can teach at most {MAX_TAUGHT} digits. Undo one first.")

    def forget(self) -> None:
        del self.taught[-1:]


def show() -> None:
    desk = session_value("desk", _Desk)
    with controls.bar():
        k = controls.slider(K, MAX_IMAGE_K)
        method = controls.select(READER)
        controls.toggle(PREPARE)
        _upload(desk)
    with st.container(gap=None):
        setup = Setup(method=method)
        reader = image_sets.from_model(
            "readers", "", setup, shared_mnist(), "Adding more styles", DigitReader, keep=2
        )
        photo, data = None, desk.photo
        if data is not None:
            photo = jobs.private(
                "photo", data, "Finding the digit", lambda _: prepare_picture(data)
            )
    _live(desk, reader, k, photo)


def _upload(desk: _Desk) -> None:
    with st.popover("Use a photo", icon=":material/photo_camera:"):
        key = f"photo-{desk.uploads}"
        st.file_uploader(
            "A photo or scan of one digit",
            ["png", "jpg", "jpeg", "webp"],
            key=key,
            on_change=desk.take_photo,
            args=(key,),
            max_upload_size=MAX_BYTES // 10**6,
            width=320,
        )


@live
def _live(desk: _Desk, reader: DigitReader | None, k: int, photo: Pixels | None) -> None:
    strokes = drawn_strokes("sketchpad")
    if strokes is not None:
        desk.strokes = strokes
        if desk.photo is not None:
            desk.photo, desk.uploads = None, desk.uploads + 1  # A new key empties the uploader.
            st.rerun()
    canvas, answer = st.columns([2, 3], gap="medium")
    with canvas:
        drawing = desk.strokes if photo is None else []
        sketchpad("sketchpad", drawing, example=drawing is EXAMPLE)
    with answer:
        try:
            image = _seen(desk.strokes) if photo is None else photo
        except ValueError as error:
            with beside(np.zeros(SHAPE, np.uint8), "Nothing yet", "to read"):
                statement("verdict", str(error))
            return
        with beside(image, "Your drawing" if photo is None else "Your photo", "as kNN sees it"):
            if reader is None:
                statement("verdict", "Go ahead and draw. The answer comes in a moment.")
                return
            explanation = reader.explain(image, k, taught=desk.taught)
            image_verdict("verdict", explanation)
        neighbor_tiles(
            "neighbors",
            explanation,
            explanation.neighbor_images,
            sources=explanation.sources,
            size=96,
        )
        _teaching(desk, image)
        try_this("Draw small in a corner, then switch the preparation off.")
        st.caption(f"{method_note(reader.method)} Nearer neighbors count for more.")


def _seen(strokes: Strokes) -> Pixels:
    return render_strokes(strokes) if PREPARE.value else render_canvas(strokes, SIZE, PEN)


def _teaching(desk: _Desk, image: Pixels) -> None:
    def teach() -> None:
        desk.teach(image, st.session_state["that was"])
        st.session_state["that was"] = None

    with controls.bar():
        st.pills("Wrong? That was a", range(10), key="that was", on_change=teach, wrap=True)
        if desk.taught:
            st.button(f"Undo teaching ({len(desk.taught)})", key="forget", on_click=desk.forget)
