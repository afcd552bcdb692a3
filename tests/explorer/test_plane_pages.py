from importlib import import_module

import pytest

FEW_POINTS = "data=grid&edits=" + "~".join(["e0"] * 8)
HARD_SCENES = [
    FEW_POINTS,
    "data=grid&k=5000&metric=cosine&query=0_0&weights=distance",
    "data=blobs&noise=0&classes=5&n=10&metric=minkowski&p=0.5&ties=shrink&k=10",
]


@pytest.mark.parametrize("scene", HARD_SCENES, ids=["one point", "cosine", "duplicates"])
@pytest.mark.parametrize("page", ["neighbors", "choose_k"])
def test_every_tab_takes_a_hard_scene(view, page, scene):
    for tab in import_module(f"knn_explorer.views.{page}.settings").PAGE.tabs.options:
        shown = view(f"{page}?view={tab}&{scene}")
        assert not shown.app.warning
        if (page, scene) == ("choose_k", FEW_POINTS) and tab in ("curves", "compare"):
            assert [error.value[:34] for error in shown.app.error] == [
                "Choosing k needs at least 3 points"
            ]
        else:
            assert not shown.app.error
            assert shown["verdict"]["sentence"]


def test_a_link_hides_controls_and_keeps_their_values(view):
    page = view("neighbors?k=7&hide=k.view.edits")
    assert not page.app.slider
    assert not page.app.segmented_control
    assert page["plane"]["edits"] is None
    assert len(page["plane"]["linked"]) == 7
