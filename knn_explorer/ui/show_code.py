"""The exporter: turns a view into a short script that runs on its own."""

from collections.abc import Callable, Mapping
from pprint import pformat
from textwrap import dedent, indent

import streamlit as st

from knn_explorer.state.address import hidden

_LONGEST_LINE = 2000  # A script may carry a network's weights in one line.


def script(purpose: str, imports: str, values: Mapping[str, object], body: str) -> str:
    """Return a Python script: a docstring, imports, one constant for each value, then `body`.

    `purpose`, `imports` and `body` are the app's own text. Anything from a user goes in
    `values`, as plain Python data, and is written out as a literal that cannot run as code.
    """
    constants = "\n".join(_constant(name, value) for name, value in values.items())
    parts = [f'"""{purpose}"""', dedent(imports).strip(), constants, dedent(body).strip()]
    return "\n\n".join(parts) + "\n"


def show_the_code(
    make: Callable[[], str], file_name: str, beside: Callable[[], None] | None = None
) -> None:
    """Draw the "Show the code" button. The script is written only when somebody opens it.

    `beside` draws further downloads.
    """
    if hidden() & {"code", "answer"}:
        return
    popover = st.popover("Show the code", icon=":material/code:", key="code", on_change="rerun")
    if popover.open:
        with popover:
            source = make()
            with st.container(horizontal=True):
                st.download_button(
                    f"Download {file_name}", source, file_name, "text/x-python", on_click="ignore"
                )
                if beside:
                    beside()
            shown = "\n".join(map(_cut, source.splitlines()))
            if shown != source.rstrip("\n"):
                st.caption("A long line is cut short here. Download the file to run it.")
            st.code(shown, height=420, width=720)


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[:80] + "…"


def _constant(name: str, value: object) -> str:
    literal = pformat(value, width=84, compact=True, sort_dicts=False)
    if "\n" in literal:
        return f"{name} = (\n{indent(literal, '    ')}\n)"
    return f"{name} = {literal}"
