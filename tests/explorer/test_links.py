import json
import random
from importlib import import_module
from pathlib import Path

import pytest

from knn_core.plane.scene import Edit, Recipe, make_scene
from knn_explorer.plane import scenes
from knn_explorer.plane.edit_history import MAX_EDITS
from knn_explorer.plane.settings import DATA, EDITS, SEED, K
from knn_explorer.state import address, links
from knn_explorer.state.pages import PAGES, Link
from knn_explorer.state.settings import MAX_SCOPES, Choice, Flag, Kept, Number, Position, texts
from knn_explorer.ui.share import is_loopback

SAVED = Path(__file__).parent / "saved"
VERSION_1 = json.loads((SAVED / "expected-v1.json").read_text())
PAGE = {name: import_module(f"knn_explorer.views.{name}.settings").PAGE for name in PAGES}
pytestmark = pytest.mark.usefixtures("new_user")


def open_link(page, params):
    """Open a link as the browser would, and return its notices."""
    address.visit().from_browser = params
    address.arrive(PAGE[page])
    if wanted := address.visit().wanted:
        address.arrive(PAGE[wanted.page])
    return address.visit().notices


def values(page):
    return {setting.key: setting.value for setting in PAGE[page].in_link}


def any_value(setting, rng):
    if setting is EDITS:
        return Edit("add", x=rng.random(), y=-1.5, label=1), Edit("move", 2, 1.0, 2.0)
    if isinstance(setting, Number):
        return type(setting.low)(rng.uniform(setting.low, setting.high))
    if isinstance(setting, Choice):
        return rng.choice(list(setting.options))
    if isinstance(setting, Flag):
        return rng.random() < 0.5
    if isinstance(setting, Position):
        return rng.gauss(0, 1e-6), rng.gauss(0, 3)
    return setting.default


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("seed", range(3))
def test_any_view_survives_a_link_and_a_file(page, seed, new_user):
    rng = random.Random(seed)
    for setting in PAGE[page].in_link:
        setting.set(any_value(setting, rng))
    PAGE[page].hide.set("code.more")
    assert len(values(page)) == len(PAGE[page].in_link), "Two settings share a key."
    before, link = values(page), Link(page, links.params_of(PAGE[page].in_link))
    by_address = Link(page, links.from_query(links.as_query(link.params)))
    for opened in by_address, links.read_file(links.as_file(link).encode()):
        new_user()
        assert open_link(*opened) == []
        assert (values(page), address.hidden()) == (before, {"code", "more"})


def test_only_neighbors_and_choose_k_share_settings():
    owners = {name: {setting.owner for setting in page.in_link} for name, page in PAGE.items()}
    shared = {name for name in PAGES if owners[name] != {name}}
    assert shared == {"neighbors", "choose_k"}


@pytest.mark.parametrize("name", ["scene-v1.json", "link-v1.txt"])
def test_what_version_1_saved_still_opens(name):
    saved = (SAVED / name).read_text()
    if name.endswith(".json"):
        link = links.read_file(saved.encode())
    else:
        link = Link("neighbors", links.from_query(saved.strip().partition("?")[2]))
    assert open_link(*link) == []
    scene = scenes.current_scene()
    assert (scene.points.tolist(), scene.labels.tolist()) == tuple(VERSION_1["scene"])
    assert (scenes.current_query(scene).tolist(), K.value) == ([0.5, -1.0], 3)
    assert address.hidden() == {"metric"}


@pytest.mark.parametrize("page", VERSION_1["defaults"])
def test_a_version_1_link_gets_the_defaults_of_version_1(page, new_user):
    spelled_out = {key: text for key, text in VERSION_1["defaults"][page].items() if text}
    spelled_out.pop("page", None)  # Left out, it is the page of the open image: here page 1 too.
    assert open_link(page, {"v": "1", **spelled_out}) == []
    expected = values(page)
    new_user()
    open_link(page, {"v": "1"})
    assert values(page) == expected


def test_version_2_keeps_its_keys_and_defaults():
    for page, defaults in json.loads((SAVED / "defaults-v2.json").read_text()).items():
        assert defaults.items() <= {s.key: s.format(s.default) for s in PAGE[page].in_link}.items()


def test_the_generators_give_the_points_that_links_rely_on():
    for data, points in VERSION_1["generated"].items():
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
        ("edits", "e5000", "no row 5000"),
        ("edits", "anan_1_0", "not a position"),
        ("edits", "@12.abc", "only the browser that made them"),
        ("edits", "~".join(["l0_1"] * (MAX_EDITS + 1)), "more than 2,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_part_gets_a_notice_and_the_rest_opens(key, text, notice):
    before = values("neighbors")
    (found,) = open_link("neighbors", {"v": "2", "seed": "4", key: text})
    assert notice in found
    assert values("neighbors") == before | {"seed": 4}


def test_a_later_version_changes_nothing():
    K.set(9)
    assert "version" in open_link("neighbors", {"v": "3", "k": "3"})[0]
    assert K.value == 9


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"format": "knn-explorer-scene", "ver', "cut short"),
        (b"\xff\xd8\xff", "not JSON"),
        (b"[" * 100_000, "JSON"),
        (b"[1, 2]", "not a scene"),
        (links.as_file(Link("nowhere", {})).encode(), "not a scene"),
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
    open_link("neighbors", {"v": "2"})
    EDITS.set((Edit("move", 4999, -1.2345678901234567e-05, -1.2345678901234567e-05),) * MAX_EDITS)
    assert len(links.as_file(address.current_link())) < links.MAX_FILE


def test_edits_come_back_with_their_data():
    mine = (Edit("erase", 1), Edit("erase", 2))
    EDITS.set(mine)
    for setting, other in (DATA, "grid"), (SEED, 3):
        setting.set(other)
        assert EDITS.value == ()
        setting.set(setting.default)
        assert EDITS.value == mine


def test_what_the_browser_keeps_stays_bounded():
    for seed in range(3 * MAX_SCOPES):
        SEED.set(seed)
        EDITS.set((Edit("erase", 1),))
    assert len(texts()) == MAX_SCOPES + 1


@pytest.mark.parametrize("stored", ["{", "3", '{"a": 1}', "[[]]"])
def test_damaged_storage_gives_the_default(stored):
    kept = Kept("test", "pairs", "Pairs", (), lambda data: tuple((a, b) for a, b in data))
    texts()["kept.test.pairs"] = stored
    assert kept.value == ()


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("localhost", True),
        ("127.0.0.2", True),
        ("[::1]", True),
        ("0.0.0.0", True),
        ("192.168.1.20", False),
        ("localhost.example.org", False),
    ],
)
def test_a_phone_cannot_open_a_loopback_address(host, expected):
    assert is_loopback(f"http://{host}:8501/draw") == expected
