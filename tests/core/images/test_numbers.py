from pathlib import Path

import numpy as np
import pytest

from benchmarks.photo_scenes import SCENES, photo, saved, with_margin, written
from knn_core.images import prepare_picture, read_number, read_picture
from knn_core.images.photo.decoding import memory_needed

PICTURES = Path(__file__).with_name("pictures")


def digits(data):
    return "".join(str(why.prediction) for why in read_number(data))


@pytest.mark.parametrize("name", ["row_170", "tight_8", "tight_7", "faint_loop_9", "dashed_3"])
def test_hard_pictures(name):
    assert digits((PICTURES / f"{name}.png").read_bytes()) == name.split("_")[-1]


@pytest.mark.parametrize("scene", [name for name in SCENES if name != "Touching"])
def test_every_scene_gives_its_number(scene):
    assert digits(SCENES[scene]("302", np.random.default_rng(1))) == "302"


@pytest.mark.parametrize("digit", "0123456789")
def test_a_crop_to_the_ink_gives_the_image_that_a_margin_does(digit):
    rng = np.random.default_rng(int(digit))
    ink = written(digit, rng, height=80, pen=0.1)
    tight, loose = (prepare_picture(saved(1 - each)) for each in (ink, with_margin(ink, rng)))
    assert np.corrcoef(tight.ravel(), loose.ravel())[0, 1] > 0.75


@pytest.mark.parametrize("number", ["20", "58", "36", "403"])
def test_digits_that_touch_are_all_read_or_are_refused(number):
    try:
        assert digits(SCENES["Touching"](number, np.random.default_rng(0))) == number
    except ValueError as error:
        assert "write them apart" in str(error)


@pytest.mark.parametrize("number", ["21", "83"])
def test_digits_that_touch_lightly_are_cut_apart(number):
    rng = np.random.default_rng(5)
    left, right = (np.pad(written(digit, rng, height=60, pen=0.08), 40)[:130] for digit in number)
    page = np.pad(left, ((0, 0), (0, 250)))
    place = 100  # Slide the second digit in from the right until their ink meets.
    while not (page[:, place : place + right.shape[1]] * right > 0.5).any():
        place -= 1
    page[:, place : place + right.shape[1]] += right
    assert digits(saved(1 - page)) == number


def test_lines_are_read_from_the_top_with_a_box_on_each_digit():
    rng, page = np.random.default_rng(0), np.zeros((300, 400))
    for top, left, number in (30, 120, "27"), (180, 20, "036"):
        ink = written(number, rng, height=70)
        page[top : top + len(ink), left : left + ink.shape[1]] = ink
    read = read_number(photo(page, rng))
    assert [(why.line, why.prediction) for why in read] == [(0, 2), (0, 7), (1, 0), (1, 3), (1, 6)]
    assert read[0].box.left == pytest.approx(120 / 400, abs=0.01)
    assert min(why.box.top for why in read[2:]) == pytest.approx(180 / 300, abs=0.01)


def test_a_reader_of_one_digit_does_not_pick_one_of_several():
    with pytest.raises(ValueError, match=r"3 digits.*read_number"):
        read_picture((PICTURES / "row_170.png").read_bytes())


def test_the_memory_needed_is_known_from_the_header():
    page = np.ones((3000, 4000), dtype=np.float32)
    header = saved(page)[:200]
    assert 4 * page.size < memory_needed(header) < 7 * page.size
    assert memory_needed(saved(page, "JPEG")) < memory_needed(header)
