"""The Share control: a link, its QR code, and scene files."""

import ipaddress
from functools import cache
from io import BytesIO
from urllib.parse import urlsplit

import segno
import streamlit as st

from knn_explorer.server import uploads
from knn_explorer.state import address, links
from knn_explorer.state.pages import Link, Page
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Flag, Text
from knn_explorer.ui import controls

_ONLY_HERE = (
    "**No phone can open this address:** it means “this computer”. For a QR code, start the app "
    "with `--server.address 0.0.0.0`, and open it here by this computer's network address."
)
_NOT_CHOSEN = "?"  # Until the teacher chooses, a new link hides what the open one does.


def share_button(page: Page) -> None:
    """Draw the Share control."""
    popover = st.popover("Share", icon=":material/qr_code_2:", key="share", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=640, horizontal=True):
        code, options = st.container(width=300), st.container(width=300)
    with options:
        link = _link_for_students(page)
        with code:
            show_link(f"{st.context.url or page.name}?{links.as_query(link.params)}")
        st.download_button(
            "Save as a file",
            links.as_file(link),
            "knn-scene.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
        _load_file()


def show_link(url: str) -> None:
    """Draw an address with its QR code, or the reason why it has none."""
    if len(url) > links.MAX_LINK:
        st.info("This scene has too many edits for a link. Save it as a file.")
        return
    if is_loopback(url):
        st.info(_ONLY_HERE)
    else:
        picture = BytesIO()
        segno.make_qr(url, error="L").save(picture, kind="png", scale=8, border=3)
        st.image(picture, width="stretch", alt="QR code of the link to this view")
    st.code(url, language=None)


def is_loopback(url: str) -> bool:
    """Return whether an address leads to whichever device opens it."""
    host = urlsplit(url).hostname or ""
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return number.is_loopback or number.is_unspecified


@cache
def _choices(page: Page) -> tuple[Text, Flag]:
    """Return what the teacher hides from students. It does not change the teacher's own view."""
    return (
        Text(page.name, "share-hide", "Hide from students", _NOT_CHOSEN, longest=500),
        Flag(page.name, "share-lock", "Do not offer to show it again", False),
    )


def _link_for_students(page: Page) -> Link:
    hide, lock = _choices(page)
    chosen = address.hidden_by_link() if hide.value == _NOT_CHOSEN else set(hide.value.split("."))
    keys = [key for key in page.hideable if key in chosen]
    widget = f"share-hide-{page.name}"
    st.session_state[widget] = keys
    st.multiselect(
        hide.label,
        page.hideable,
        format_func=page.hideable.__getitem__,
        placeholder="Nothing",
        key=widget,
        on_change=lambda: hide.set(".".join(st.session_state[widget])),
    )
    params = address.current_link().params
    params.pop("hide", None)
    if not keys:
        params.pop("lock", None)
        return Link(page.name, params)
    params["hide"] = ".".join(sorted(keys))
    if controls.toggle(lock):
        params["lock"] = "1"
    return Link(page.name, params)


def _load_file() -> None:
    refusals: list[str] = session_value("scene file refusals", list)

    def take(upload: uploads.Upload) -> None:
        try:
            address.go(links.read_file(upload.data))
        except ValueError as error:
            refusals.append(str(error))

    uploads.uploader(
        "Load a saved scene", ["json"], key="scene-file", max_megabytes=1, on_upload=take
    )
    if refusals:
        st.error(refusals.pop())
