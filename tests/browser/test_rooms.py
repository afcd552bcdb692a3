"""A teacher and students in one room, each in a browser of their own."""

import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.harness import free_port, serve, serve_replicas
from knn_explorer.course import chapters

STOPS = {stop.id: stop for stop in chapters.course()}


def start_room(teacher):
    teacher.open("room").press("Start a room")
    teacher.shows("Scan the picture")
    return teacher.settle().params["room"]


def bar(app):
    return app.page.get_by_test_id("knn-lesson")


def has_button(app, name):
    return expect(app.page.get_by_role("button", name=name, exact=True))


def test_the_class_follows_guesses_and_sees_the_tally(new_app):
    teacher, ann, ben = new_app(), new_app(phone=True), new_app()
    code = start_room(teacher)
    ann.open(f"room?room={code}").shows("You are in the room")
    ben.open("room").page.get_by_role("textbox").fill(f"{code[:3]} {code[3:]}".lower())
    ben.press("Join")
    expect(bar(teacher)).to_contain_text("2 here")

    teacher.press("Start the course")
    for student, guess in (ann, "setosa"), (ben, "setosa"), (ann, "versicolor"):
        expect(student.plane).to_be_visible()
        student.settle().press(guess)
        student.settle()
        has_button(student, "Reveal").to_have_count(0)
    expect(bar(teacher.reload())).to_contain_text("2 guessed, 2 here")
    assert teacher.params.keys() <= {"v", "stop", "room", *STOPS["flower"].link.params}
    expect(ann.reload().page.locator("[data-prediction]")).to_have_count(0)

    ben.go("Dimensions")
    teacher.press("Reveal")
    for app in teacher, ann:
        expect(bar(app)).to_contain_text("setosa 1✓ versicolor 1virginica 0")
        app.predicts("versicolor")
    expect(ben.page.get_by_role("heading", level=1)).to_have_text("Dimensions")
    ben.press("Back to the class")
    ben.predicts("versicolor")

    teacher.page.get_by_role("button", name="2 here").click()
    teacher.press("Results")
    assert '"setosa",1' in teacher.download("Download the tallies").read_text("utf-8-sig")
    teacher.press("Close the room")
    teacher.press("Close it")
    ann.shows("This room is not open")


def test_taps_are_shown_over_the_truth(new_app):
    teacher, student = new_app(), new_app()
    student.open(f"room?room={start_room(teacher)}")
    teacher.open("neighbors?v=2&data=grid&k=2&stop=tie")
    expect(bar(student)).to_contain_text(STOPS["tie"].question)
    student.settle().click_at(1.5, 2)
    student.settle().press("Guess this spot")
    expect(bar(teacher)).to_contain_text("1 guessed")
    expect(teacher.plane).to_have_attribute("data-dots", "0")
    teacher.press("Reveal")
    expect(teacher.plane).to_have_attribute("data-dots", "1")
    expect(student.verdict).to_contain_text("A tie")


def test_the_class_is_the_data_set(new_app):
    teacher = new_app()
    code = start_room(teacher)
    teacher.press("Class digits")
    teacher.press("Ask the class for digits")
    for lean in 0, 6, 12:
        student = new_app().open(f"room?room={code}")
        pad = student.page.get_by_test_id("knn-sketchpad")
        expect(pad).to_be_visible()
        student.settle()
        box = pad.bounding_box()
        student.drag((box["x"] + 140 + lean, box["y"] + 40), (box["x"] + 140, box["y"] + 170))
        student.page.locator(".st-key-send-as").get_by_text("1", exact=True).click()
        student.shows("(1 sent)")
    teacher.shows("3 new.")
    tiles = teacher.page.locator("[data-index]")
    expect(tiles).to_have_count(0)
    teacher.press("Look them over")
    tiles.last.click()
    teacher.press("Drop this drawing")
    teacher.press("Accept these 2")
    expect(teacher.verdict).to_contain_text("own 2 digits read 100% of them right")
    teacher.press("Results")
    assert np.load(teacher.download("Download the digits"))["labels"].tolist() == [1, 1]


def test_after_a_restart_the_teachers_tab_reopens_the_room(new_app):
    port = free_port()
    with serve(port=port) as server:
        teacher, student = new_app(server.url), new_app(server.url)
        student.open(f"room?room={start_room(teacher)}")
        teacher.press("Start the course")
        expect(student.plane).to_be_visible()
        teacher.settle(), student.settle()
    with serve(port=port):
        teacher.shows("earlier guesses and drawings are lost")
        expect(bar(teacher)).to_contain_text("1 here")
        teacher.settle().press("Reveal")
        student.predicts("versicolor")


def test_behind_the_proxy_a_room_is_on_one_replica(new_app):
    if shutil.which("nginx") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on the PATH.")
    with serve_replicas() as url:
        teacher = new_app(url)
        code = start_room(teacher)
        for _ in range(4):  # Each first lands on a replica by chance.
            student = new_app(url).open("room")
            student.page.get_by_role("textbox").fill(code)
            student.press("Join")
        expect(bar(teacher)).to_contain_text("4 here")
        expect(bar(teacher)).not_to_contain_text("lost")
