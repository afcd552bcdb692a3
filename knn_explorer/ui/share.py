"""The Share control, and the opening of links and scene files."""

from io import BytesIO

import segno
import streamlit as st

from knn_explorer.state import links
from knn_explorer.state.session import remembered, session_value
from knn_explorer.state.settings import BY_PAGE


def open_link(page: str) -> None:
    """Apply the address's parameters once. Say what was wrong with them, or with a scene file."""
    params = st.query_params.to_dict()
    keys = {"v", "hide", *(setting.key for setting in BY_PAGE.get(page, ()))}
    ours = page in BY_PAGE and not keys.isdisjoint(params)
    remembered("link", (page, *params.items()), lambda: _open(page, params) if ours else None)
    if notices := _notices(page):
        lines = "".join(f"\n- {notice}" for notice in notices)
        st.warning(f"Not all of this link or file could be used.{lines}")
    else:
        st.empty()  # Holds the notice's place, so that the page below is not mounted anew.


def share_button(page: str) -> str | None:
    """Draw the Share control. Return the page of a scene file that was just loaded."""
    popover = st.popover("Share", icon=":material/qr_code_2:", key="share", on_change="rerun")
    if not popover.open:
        return None
    with popover, st.container(width=640, horizontal=True):
        code, options = st.container(width=300), st.container(width=300)
    with options:
        titles = links.hideable(page)
        hide = st.multiselect(
            "Hide from students",
            titles,
            sorted(links.hidden() & titles.keys()),
            titles.__getitem__,
            placeholder="Nothing",
        )
        params = links.current(page, hide)
        with code:
            _show_link(links.as_link(st.context.url or page, params))
        st.download_button(
            "Save as a file",
            links.as_file(page, params),
            "knn-scene.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
        return _load_file()


def _show_link(link: str) -> None:
    if len(link) > links.MAX_LINK:
        st.info("This scene has too many edits for a link. Save it as a file.")
        return
    picture = BytesIO()
    segno.make_qr(link, error="L").save(picture, kind="png", scale=8, border=3)
    st.image(picture, width="stretch", alt="QR code of the link to this view")
    st.code(link, language=None)


def _load_file() -> str | None:
    loaded: list[str] = session_value("scene files loaded", list)
    file = st.file_uploader(
        "Load a saved scene", "json", key=f"scene-file-{len(loaded)}", max_upload_size=1
    )
    if file is None:
        return None
    try:
        page, params = links.read_file(file.getvalue())
    except ValueError as error:
        st.error(str(error))
        return None
    loaded.append(page)  # Changes the uploader's key, which empties it.
    _open(page, params)
    return page


def _open(page: str, params: links.Params) -> None:
    _notices(page)[:] = links.open_view(page, params)


def _notices(page: str) -> list[str]:
    """Return the notices, which last until the user opens another link or page."""
    return remembered("notices", page, list)
