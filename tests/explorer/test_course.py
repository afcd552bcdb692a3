"""What the course says is computed, true, and on the screen; and nothing says it too early."""

import json
import re
from importlib import import_module

import pytest

from knn_explorer import SITE
from knn_explorer.course import chapters, facts, my_lesson, why
from knn_explorer.course.stop import Stop, tally
from knn_explorer.state import links
from knn_explorer.state.pages import PAGES, Link
from scripts import write_docs

WRITTEN = {stop["id"]: stop for chapter in chapters.source() for stop in chapter["stop"]}
SAVED_LESSON = (SITE / "tests/explorer/saved/lesson-v1.json").read_bytes()


def address(stop, is_revealed):
    link = stop.view(is_revealed)
    params = {**link.params, "stop": stop.id, "revealed": str(int(is_revealed))}
    return f"{link.page}?{links.as_query(params)}"


@pytest.mark.parametrize("stop", chapters.course(), ids=lambda stop: stop.id)
def test_a_stop_asks_before_it_tells_and_tells_the_truth(view, stop):
    written, numbers = WRITTEN[stop.id], facts.of(stop)
    assert eval(written.get("holds", "True"), dict(numbers)), numbers

    after = view(address(stop, True))
    bar = after["lesson-bar"]
    assert bar["why"] == stop.why.format(**numbers)
    assert bar["right"] in stop.choices or stop.guess_with
    assert not after.app.warning
    shows = written.get("shows", "").format(**numbers)
    assert shows in after.everything_but("lesson-bar")
    after.run_with_results_missing()

    before = view(address(stop, False))
    assert not {"why", "right"} & before["lesson-bar"].keys()
    assert not shows or shows not in before.everything_but("lesson-bar")
    assert not re.search(r'"prediction": "|Try this', before.everything_but("lesson-bar"))


def every_view():
    for name in (name for name, info in PAGES.items() if info.listed):
        page = import_module(f"knn_explorer.views.{name}.settings").PAGE
        yield from ((page, tab) for tab in (page.tabs.options if page.tabs else [None]))


@pytest.mark.parametrize(
    "link", [f"{page.name}?v=2" + (f"&view={tab}" if tab else "") for page, tab in every_view()]
)
def test_a_view_can_be_drawn_while_its_work_is_under_way(view, link):
    page = view(link)
    whole = page.text
    assert page.run_with_results_missing().text == whole


def test_every_view_has_its_why():
    for page, tab in every_view():
        assert why.file_of(page, tab).read_text("utf-8").strip()
    for path in why.FOLDER.iterdir():
        for part in re.findall(r"include (\S+)", path.read_text("utf-8")):
            assert (why.FOLDER / part).exists()


@pytest.mark.parametrize("name", write_docs.PARTS)
def test_the_written_docs_are_up_to_date(name):
    text = (SITE / "docs" / name).read_text("utf-8")
    assert write_docs.updated(name) == text, "Run python -m scripts.write_docs"


def test_guesses_of_k_are_counted_in_ranges():
    stop = Stop("a", "", "?", Link("choose_k", {}), guess_with="k", right="11")
    counts = [count for count in tally(stop, ["1", "9", "10", "19", "500"]) if count.students]
    assert counts == [
        ("k = 1", 1, False),
        ("k = 5–9", 1, False),
        ("k = 10–19", 2, True),
        ("k ≥ 100", 1, False),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_lesson_opens_whole(encoding):
    first, second = lesson = my_lesson.read_file(SAVED_LESSON.decode().encode(encoding))
    assert (first.question, first.right) == ("Who wins {here}? <b>Think</b>", "B")
    assert first.link == Link("neighbors", {"v": "2", "data": "grid", "k": "3"})
    assert second.guess_with == "k"
    assert my_lesson.read_file(my_lesson.as_file(lesson).encode()) == lesson


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question": " "}, "Stop 1: A stop needs a question"),
        ({"question": "x" * 301}, "at most 300 characters"),
        ({"page": "room"}, "page that this app does not have"),
        ({"right": "C"}, "one of the choices"),
        ({"choices": "AB"}, "not a list"),
        ({"guess_with": "edits"}, "a k or a tap"),
        ({"settings": None}, "lacks"),
    ],
)
def test_a_damaged_lesson_is_refused_with_the_cause(change, message):
    content = json.loads(SAVED_LESSON)
    content["stops"][0] |= change
    with pytest.raises(ValueError, match=message):
        my_lesson.read_file(json.dumps(content).encode())
