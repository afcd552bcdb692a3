import json
import random
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from knn_explorer.state.setting_types import MAX_EDITS, Choice, Flag, Number, Position

from knn_core.plane.scene import Edit, Recipe, make_scene
from knn_explorer.plane import scenes
from knn_explorer.state import links
from knn_explorer.state.settings import BY_PAGE, DATA, EDITS, SEED, K

SAVED = Path(__file__).parent / "saved"
pytestmark = pytest.mark.usefixtures("new_user")


def values(page):
    return {setting.key: setting.value for setting in BY_PAGE[page]}


def any_value(setting, rng):
    if isinstance(setting, Number):
        return type(setting.default)(rng.uniform(setting.low, setting.high))
    if isinstance(setting, Choice):
        return rng.choice(list(setting.options))
    if isinstance(setting, Flag):
        return rng.random() < 0.5
    if isinstance(setting, Position):
        return rng.gauss(0, 1e-6), rng.gauss(0, 3)
    return Edit("add", x=rng.random(), y=-1.5, label=3), Edit("move", 2, 1.0, 2.0), Edit("erase", 5)


@pytest.mark.parametrize("page", BY_PAGE)
@pytest.mark.parametrize("seed", range(5))
def test_any_view_survives_a_link_and_a_file(page, seed, new_user):
    rng = random.Random(seed)
    for setting in BY_PAGE[page]:
        setting.set(any_value(setting, rng))
    assert len(values(page)) == len(BY_PAGE[page]), "Two settings share a key."
    before, params = values(page), links.current(page, ["code", "more"])
    from_link = dict(parse_qsl(urlsplit(links.as_link("http://localhost/x", params)).query))
    for opened in (page, from_link), links.read_file(links.as_file(page, params).encode()):
        new_user()
        assert links.open_view(*opened) == []
        assert (values(page), links.hidden()) == (before, {"code", "more"})


@pytest.mark.parametrize("name", ["scene-v1.json", "link-v1.txt"])
def test_what_version_1_saved_still_opens(name):
    saved = (SAVED / name).read_text()
    if name.endswith(".json"):
        page, params = links.read_file(saved.encode())
    else:
        page, params = "neighbors", dict(parse_qsl(urlsplit(saved.strip()).query))
    assert links.open_view(page, params) == []
    expected = json.loads((SAVED / "expected-v1.json").read_text())
    scene = scenes.current_scene()
    assert (scene.points.tolist(), scene.labels.tolist()) == tuple(expected["scene"])
    assert (scenes.current_query(scene).tolist(), K.value) == ([0.5, -1.0], 3)
    assert links.hidden() == {"metric"}


def test_version_1_keeps_its_keys_defaults_and_generators():
    expected = json.loads((SAVED / "expected-v1.json").read_text())
    for page, defaults in expected["defaults"].items():
        assert defaults.items() <= {s.key: s.format(s.default) for s in BY_PAGE[page]}.items()
    for data, points in expected["generated"].items():
        assert make_scene(Recipe(data, 10, 0.3, 3, 7)).points[:3].tolist() == points


@pytest.mark.parametrize(
    ("key", "text", "notice"),
    [
        ("k", "0", "whole number from 1"),
        ("k", "2.5", "whole number from 1"),
        ("k", "nan", "whole number from 1"),
        ("n", "999999999", "to 5000"),
        ("noise", "inf", "number from 0.0"),
        ("metric", "![x](http://localhost/x)", "one of euclidean"),
        ("query", "1", "two numbers"),
        ("query", "nan_1", "two numbers"),
        ("edits", "a1.0_2", "damaged"),
        ("edits", "x1", "damaged"),
        ("edits", "e100", "no row 100"),
        ("edits", "anan_1_0", "not a position"),
        ("edits", "~".join(["l0_1"] * (MAX_EDITS + 1)), "more than 2,000"),
        ("hide", "everything", "to hide"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_part_gets_a_notice_and_the_rest_opens(key, text, notice):
    before = values("neighbors")
    (found,) = links.open_view("neighbors", {"seed": "4", key: text})
    assert notice in found
    assert values("neighbors") == before | {"seed": 4}


def test_a_later_version_changes_nothing():
    K.set(9)
    assert "version" in links.open_view("neighbors", {"v": "2", "k": "3"})[0]
    assert K.value == 9


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"format": "knn-explorer-scene", "ver', "cut short"),
        (b"\xff\xd8\xff", "not JSON"),
        (b"[" * 100_000, "JSON"),
        (b"[1, 2]", "not a scene"),
        (links.as_file("nowhere", {}).encode(), "not a scene"),
        (b" " * 300_000, "at most 200 kB"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(data, message):
    with pytest.raises(ValueError, match=message):
        links.read_file(data)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_is_the_same(encoding):
    text = (SAVED / "scene-v1.json").read_text()
    again = text.replace("\n", "\r\n").encode(encoding)
    assert links.read_file(again) == links.read_file(text.encode())


def test_the_largest_scene_fits_in_a_file():
    EDITS.set((Edit("move", 4999, -1.2345678901234567e-05, -1.2345678901234567e-05),) * MAX_EDITS)
    assert len(links.as_file("neighbors", links.current("neighbors"))) < links.MAX_FILE


def test_edits_are_never_lost_to_other_data_or_to_a_link():
    mine = (Edit("erase", 1), Edit("erase", 2))
    EDITS.set(mine)
    for setting, other in (DATA, "grid"), (SEED, 3):
        setting.set(other)
        assert EDITS.value == ()
        setting.set(setting.default)
        assert EDITS.value == mine
    links.open_view("neighbors", {"v": "1"})
    assert EDITS.value == ()
    EDITS.undo()
    assert EDITS.value == mine
