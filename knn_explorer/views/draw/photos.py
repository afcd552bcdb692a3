"""Take a photo, find its digits, and keep only those and a small copy."""

import secrets
from base64 import b64encode
from dataclasses import dataclass, field
from io import BytesIO

import numpy as np
import streamlit as st
from PIL import Image

from knn_core.images import DigitReader
from knn_core.images.layout import WrittenDigit
from knn_core.images.photo.decoding import MAX_BYTES, TOO_LARGE, decode, memory_needed, resized
from knn_core.images.photo.split_digits import find_digits
from knn_explorer.server import jobs, uploads
from knn_explorer.server.uploads import Upload
from knn_explorer.state.session import session_value
from knn_explorer.ui.components.sketchpad import Backdrop, PhotoInput
from knn_explorer.views.draw.settings import PHOTO, SELECTED

INPUT = PhotoInput("photo-input", MAX_BYTES)

_KEPT_FOR_UNDO = 3
_SHOWN_SIDE = 640
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Photo:
    """What was found in a file: its digits, with boxes from 0 to 1, or why it was refused."""

    backdrop: Backdrop
    digits: list[WrittenDigit] = field(default_factory=list)
    refusal: str = ""


def photo_input() -> None:
    """Draw the uploader that the canvas's buttons work."""
    with st.container(key=INPUT.key):
        uploads.uploader(
            "A photo or scan of a number",
            [],  # Any file is taken, so that a wrong one is refused here, with its cause.
            key="photo",
            max_megabytes=MAX_BYTES // 10**6,
            on_upload=lambda upload: _add(_new_id(upload.name), upload),
            label_visibility="collapsed",
        )


def refuse_as_too_large(name: str) -> None:
    """Show a file that the browser did not send as refused."""
    photo_id = _new_id(name)
    _add(photo_id, Photo(Backdrop(photo_id), refusal=TOO_LARGE))


def name() -> str:
    """Return the file name of the photo on the canvas."""
    return PHOTO.value.partition(" ")[2]


def is_loaded() -> bool:
    """Say whether this session has the photo on the canvas. After a reload it does not."""
    return PHOTO.value in _photos()


def current(reader: DigitReader | None) -> Photo | None:
    """Return the photo on the canvas, which must be loaded, or `None` while it is read."""
    photo_id = PHOTO.value
    upload = _photos()[photo_id]
    if isinstance(upload, Photo):
        return upload
    if reader is None:
        return None
    try:
        needs = memory_needed(upload.data)
    except ValueError as error:
        photo: Photo | None = Photo(Backdrop(photo_id), refusal=str(error))
    else:
        data, label = upload.data, "Finding the digits"
        photo = jobs.private(
            "photo", photo_id, label, lambda _: _read(photo_id, data, reader), needs=needs
        )
    if photo is not None:
        _photos()[photo_id] = photo  # This lets go of the file.
    return photo


def _photos() -> dict[str, Upload | Photo]:
    return session_value("photos", dict)


def _new_id(name: str) -> str:
    return f"{secrets.token_hex(4)} {name[:_LONGEST_NAME]}"


def _add(photo_id: str, photo: Upload | Photo) -> None:
    photos = _photos()
    photos[photo_id] = photo
    for oldest in list(photos)[:-_KEPT_FOR_UNDO]:
        del photos[oldest]
    PHOTO.set(photo_id)
    SELECTED.set(0)


def _read(photo_id: str, data: bytes, reader: DigitReader) -> Photo:
    backdrop = Backdrop(photo_id)
    try:
        gray = decode(data)
        shown = resized(Image.fromarray((255 * gray.clip(0, 1)).astype(np.uint8)), _SHOWN_SIDE)
        file = BytesIO()
        shown.save(file, "JPEG", quality=60)
        url = "data:image/jpeg;base64," + b64encode(file.getvalue()).decode()
        backdrop = Backdrop(photo_id, url, *shown.size)
        return Photo(backdrop, find_digits(gray, reader))
    except ValueError as error:
        return Photo(backdrop, refusal=str(error))
