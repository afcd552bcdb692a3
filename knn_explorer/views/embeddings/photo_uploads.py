"""The panels for naming classes and for uploading photos, and the reading of what arrives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import streamlit as st

from knn_core.arrays import Progress
from knn_core.embeddings import album as files
from knn_core.embeddings.album import Photo, PhotoFile
from knn_core.tables.notes import count, quote
from knn_explorer.server import jobs, uploads
from knn_explorer.server.memory import MB
from knn_explorer.server.uploads import Upload
from knn_explorer.state.session import session_value
from knn_explorer.views.embeddings import own_photos
from knn_explorer.views.embeddings.own_photos import album
from knn_explorer.views.embeddings.settings import CLASSES, LONGEST_CLASS_NAME

_PHOTO_TYPES = ["jpg", "jpeg", "png", "webp", "gif", "bmp"]

Target = int | Literal["folders", "query"]
"""Where uploaded photos go: to the class with an id, to a zip's classes, or to be classified."""


@dataclass
class _Batch:
    """Files that came together. Those that cannot be read move to `skipped`, with the reason."""

    id: str
    name: str
    target: Target
    uploads: list[Upload] = field(default_factory=list)
    files: list[PhotoFile] | None = None
    skipped: list[str] = field(default_factory=list)
    needs: int = 0


@dataclass
class _Arrivals:
    queue: list[_Batch] = field(default_factory=list)
    count: int = 0


def classes_panel() -> None:
    """Draw a name and a way to empty or remove each class."""
    classes = CLASSES.value
    for number, each in enumerate(classes, 1):
        key = f"class-name-{each.id}-{hash(each.name)}"  # A new name, as from a zip, is a new box.
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            st.text_input(
                f"Name of class {number}",
                each.name,
                key=key,
                max_chars=LONGEST_CLASS_NAME,
                label_visibility="collapsed",
                on_change=partial(_rename, each.id, key),
            )
            st.button(
                "Empty", f"empty-{each.id}", on_click=partial(own_photos.empty_class, each.id)
            )
            st.button(
                "Remove",
                f"remove-{each.id}",
                on_click=partial(own_photos.remove_class, each.id),
                disabled=len(classes) <= files.MIN_CLASSES,
            )
    is_full = len(classes) >= files.MAX_CLASSES
    st.button("Add a class", icon=":material/add:", on_click=own_photos.add_class, disabled=is_full)


def upload_button() -> None:
    """Draw the button for uploads. Its panel closes on each, so that the outcome is in sight."""
    with st.popover("Upload", key=f"upload-{arrived()}"), st.container(width=330, gap="xsmall"):
        _upload_panel()


def _upload_panel() -> None:
    names = {each.id: each.name for each in CLASSES.value}
    class_id = st.selectbox("Class", list(names), format_func=names.__getitem__, filter_mode=None)
    uploads.uploader(
        "Examples of that class",
        _PHOTO_TYPES,
        key="photos",
        max_megabytes=files.MAX_PHOTO_MEGABYTES,
        on_upload=partial(_take, class_id),
        accept_multiple_files=True,
    )
    uploads.uploader(
        "A zip with a folder for each class",
        ["zip"],
        key="photo-zip",
        max_megabytes=files.MAX_ZIP_MEGABYTES,
        on_upload=partial(_take, "folders"),
    )
    uploads.uploader(
        "A photo to classify",
        _PHOTO_TYPES,
        key="photo-query",
        max_megabytes=files.MAX_PHOTO_MEGABYTES,
        on_upload=partial(_take, "query"),
    )


def limits_text() -> str:
    """State the limits."""
    return (
        f"Up to {files.MAX_PHOTOS} photos in {files.MAX_CLASSES} classes. A photo may have "
        f"{files.MAX_OTHER_MEGAPIXELS} megapixels ({files.MAX_JPEG_MEGAPIXELS} as a camera’s "
        f"JPEG), and a zip may unpack to {files.MAX_UNPACKED_MEGABYTES} MB."
    )


def read_arrivals() -> None:
    """Add the photos that were uploaded, a batch at a time, or draw the progress of that."""
    queue = _arrivals().queue
    while queue:
        batch = queue[0]
        try:
            if batch.files is None:
                _inspect(batch)
            read = jobs.private(
                "photo files", batch.id, "Reading photos", _reader(batch), needs=batch.needs
            )
            if read is None:
                return
            _add(batch, *read)
        except ValueError as error:
            album().problem = f"Nothing was added from {batch.name}. {error}"
        queue.pop(0)
        jobs.forget("photo files")


def arrived() -> int:
    """Count the files that this user has uploaded."""
    return _arrivals().count


def _arrivals() -> _Arrivals:
    return session_value("photo uploads", _Arrivals)


def _rename(class_id: int, key: str) -> None:
    own_photos.rename_class(class_id, st.session_state[key])


def _take(target: Target, upload: Upload) -> None:
    queue = _arrivals().queue
    _arrivals().count += 1
    album().problem = ""
    if isinstance(target, int) and queue and queue[-1].target == target and queue[-1].files is None:
        queue[-1].uploads.append(upload)
        queue[-1].name = f"{quote(queue[-1].uploads[0].name)} and others"
    else:
        queue.append(_Batch(upload.id, quote(upload.name), target, [upload]))


def _inspect(batch: _Batch) -> None:
    """Check a batch against every limit, from its headers alone."""
    if batch.target == "folders":
        listed = files.list_zip(batch.uploads[0].data)
        batch.skipped += [
            f"{quote(file.name)}: It is in no folder." for file in listed if not file.folder
        ]
        listed = [file for file in listed if file.folder]
        own_photos.classes_with(file.folder for file in listed)
    else:
        listed = [files.single_file(upload.name, upload.data) for upload in batch.uploads]
    if batch.target != "query":
        own_photos.check_room(len(listed))
    readable, largest = [], 0
    for file in listed:
        try:
            largest = max(largest, files.decoding_bytes(file))
            readable.append(file)
        except ValueError as error:
            batch.skipped.append(f"{quote(file.name)}: {error}")
    batch.files, batch.needs = readable, files.MAX_PHOTO_MEGABYTES * MB + largest


def _reader(batch: _Batch) -> Callable[[Progress], tuple[list[tuple[str, Photo]], list[str]]]:
    def read(progress: Progress) -> tuple[list[tuple[str, Photo]], list[str]]:
        photos, skipped, listed = [], list(batch.skipped), batch.files or []
        for done, file in enumerate(listed):
            progress(done / len(listed))
            try:
                photos.append((file.folder, files.read_photo(file)))
            except ValueError as error:
                skipped.append(f"{quote(file.name)}: {error}")
        return photos, skipped

    return read


def _add(batch: _Batch, read: list[tuple[str, Photo]], skipped: list[str]) -> None:
    photos = [photo for _, photo in read]
    if batch.target == "query":
        if photos:
            album().query, album().query_name = photos[0], batch.uploads[0].name
    elif batch.target == "folders":
        own_photos.check_room(len(photos))
        CLASSES.set(own_photos.classes_with(folder for folder, _ in read))
        for each in CLASSES.value:
            name = each.name.casefold()
            in_class = [
                photo for folder, photo in read if own_photos.class_name(folder).casefold() == name
            ]
            own_photos.add_photos(each.id, in_class, batch.name)
    else:
        own_photos.add_photos(batch.target, photos, batch.name)
    if skipped:
        reasons = " ".join(skipped[:3]) + (" And others." if len(skipped) > 3 else "")
        album().problem = f"Left out {count(len(skipped), 'file')}. {reasons}"
