import json
import uuid

import numpy as np
import pytest

from knn_explorer.views.draw.settings import DRAWING, LESSONS

SEVENTEEN = [[[30, 80], [30, 200]], [[100, 80], [180, 80], [130, 200]]]


def tell(page, key, **message):
    page.app.session_state[key] = {"message": json.dumps({"id": uuid.uuid4().hex, **message})}
    return page.run()


def test_the_example_is_read_only_when_it_is_prepared(view):
    assert "the prediction is 3" in view("draw").says
    for address in "draw?v=2&prepare=0", "draw?v=1&prepare=0":
        assert "the prediction is 3" not in view(address).says


def test_a_version_1_link_keeps_its_method(view):
    assert view("draw?v=1&k=7").params == {"v": "2", "k": "7", "method": "deformation"}
    assert view("draw?v=1&method=learned")["verdict"]["scores"][0][0] == "Learned"


def test_plain_pixels_stand_beside_the_method_at_every_k(view):
    page = tell(view("draw"), "sketchpad", strokes=SEVENTEEN)
    assert page["verdict"]["scores"] == [["Learned", "17"], ["Plain pixels", "17"]]
    assert "neural network" in page.text
    ahead = page.slide("k", 6)["digit-verdict"]["ahead"]["answers"]
    assert page.slide("k", 23)["digit-verdict"]["sentence"] == ahead["23"]["sentence"]


def test_a_hidden_answer_leaves_only_the_canvas(view):
    page = tell(view("draw?v=2&hide=answer"), "sketchpad", strokes=SEVENTEEN)
    assert (page["sketchpad"]["strokes"], page["sketchpad"]["labels"]) == (SEVENTEEN, [])
    assert "prediction" not in page.everything_but("sketchpad")


def test_a_lesson_for_a_drawing_that_has_gone_teaches_nothing(view):
    page = view("draw")
    example = page["lessons"]["image"]
    tell(page, "sketchpad", strokes=SEVENTEEN)
    assert tell(page, "lessons", lessons={example: 8})["lessons"]["lessons"] == []


def test_lessons_come_back_from_the_browser_whole():
    image = np.random.default_rng(0).integers(0, 256, (28, 28), dtype=np.uint8)
    ((back, digit),) = LESSONS.parse(LESSONS.format(((image, 4),)))
    assert (back.tolist(), digit) == (image.tolist(), 4)


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        (LESSONS, '[["AAAA", 3]]'),
        (LESSONS, '[["eJwDAAAAAAE=", 3]]'),
        (LESSONS, '[["", 12]]'),
        (LESSONS, "7"),
        (DRAWING, "[[[1, 999]]]"),
        (DRAWING, "[[[1, NaN]]]"),
        (DRAWING, '[["a"]]'),
    ],
)
def test_damaged_storage_is_refused(setting, text):
    with pytest.raises(ValueError):
        setting.parse(text)
