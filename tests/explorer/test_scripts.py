"""Each script behind "Show the code" runs, and prints what its page shows."""

import re
from importlib import import_module

import pytest

from knn_explorer.state import links


@pytest.mark.parametrize(
    ("address", "make", "shared"),
    [
        ("neighbors?data=iris&k=8&metric=minkowski&p=1.5", "neighbors", r"(?<=: )[a-z]+$"),
        ("neighbors?data=grid&k=40&edits=e0~e0~l0_1", "neighbors", r"(?<=: )[AB]$"),
        ("choose_k?data=spirals&metric=manhattan&seed=2", "choose_k", r"Use k = \d+"),
        ("choose_k?data=iris&edits=e3&weights=distance", "choose_k", r"Use k = \d+"),
        ("choose_k?source=images", "choose_k", r"Use k = \d+"),
    ],
)
def test_the_script_agrees_with_the_page(view, new_user, capsys, address, make, shared):
    page = view(address)
    links.apply(import_module(f"knn_explorer.views.{make}.settings").PAGE.in_link, page.params)
    exec(getattr(import_module(f"knn_explorer.views.{make}.script"), f"{make}_script")(), {})
    printed = re.search(shared, capsys.readouterr().out, re.MULTILINE)[0]
    if make == "neighbors":
        assert printed == page["verdict"]["prediction"]
    else:
        assert re.search(rf"{printed}(?!\d)", page.says + page.text)
