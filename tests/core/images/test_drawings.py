import numpy as np
import pytest
from scipy import ndimage

from knn_core.datasets.mnist import shared_mnist
from knn_core.images import (
    DigitReader,
    ImageKNN,
    default_reader,
    read_drawing,
    read_drawn_number,
    render_canvas,
    render_strokes,
)
from knn_core.images.drawing.synthetic import synthetic_digits


def arc(x, y, rx, ry, start, stop):
    angles = np.radians(np.linspace(start, stop, 30))
    return np.stack([x + rx * np.cos(angles), y + ry * np.sin(angles)], axis=1).tolist()


NINE = [[*arc(30, 24, 24, 24, 0, -360), (54, 70), *arc(30, 76, 24, 24, 0, 150)]]
FOUR = [[(20, 0), (0, 60), (70, 60)], [(50, 10), (50, 100)]]
DRAWINGS = [
    (0, [arc(30, 50, 30, 50, 0, 360)]),
    (1, [[(0, 0), (0, 100)]]),
    (1, [[(5, 30), (30, 0), (30, 100)], [(0, 100), (60, 100)]]),
    (2, [[*arc(30, 25, 28, 25, 190, 400), (0, 100), (65, 100)]]),
    (3, [arc(25, 24, 26, 24, 210, 450) + arc(25, 74, 30, 26, 270, 510)]),
    (4, FOUR),
    (4, [[(50, 100), (50, 0), (0, 65), (75, 65)]]),
    (5, [[(60, 0), (10, 0), (8, 42), *arc(28, 70, 30, 30, 240, 510)]]),
    (6, [arc(45, 70, 42, 70, 270, 180) + arc(29, 75, 26, 25, 180, -180)]),
    (7, [[(0, 0), (65, 0), (25, 100)]]),
    (7, [[(0, 0), (60, 0), (30, 100)], [(15, 52), (70, 52)]]),
    (8, [arc(30, 23, 22, 23, 0, 360), arc(30, 73, 28, 27, 0, 360)]),
    (9, NINE),
]


def moved(strokes, scale, offset):
    return [np.array(stroke) * scale + offset for stroke in strokes]


@pytest.mark.parametrize(("digit", "strokes"), DRAWINGS)
def test_digits_are_read_with_a_shaky_hand(digit, strokes):
    rng = np.random.default_rng(digit)
    for _ in range(4):
        shaky = [stroke + rng.normal(0, 1, np.shape(stroke)) for stroke in strokes]
        assert read_drawing(shaky).prediction == digit


@pytest.mark.parametrize("seed", range(20))
def test_size_position_and_stroke_order_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    strokes = [rng.uniform(0, 100, (rng.integers(3, 9), 2)) for _ in range(2)]
    other = moved(strokes, 10 ** rng.uniform(-4, 4), rng.uniform(-1000, 1000, 2))
    image = render_strokes(strokes)
    np.testing.assert_allclose(render_strokes([s[::-1] for s in other[::-1]]) * 1.0, image, atol=1)
    np.testing.assert_allclose(ndimage.center_of_mass(image), 14, atol=0.6)
    assert max(np.ptp(np.argwhere(image > 64), axis=0)) + 1 == 20


def test_a_small_nine_in_a_corner_needs_the_preparation():
    small = moved(NINE, 0.4, 8)
    assert read_drawing(small).prediction == 9
    assert render_canvas(small, 280)[:7, :7].sum() == render_canvas(small, 280).sum() > 0


@pytest.mark.parametrize("dot", [[(400, 300)], [(-200, 50), (-198, 52)], [(30, 135)]])
def test_a_stray_dot_is_ignored(dot):
    np.testing.assert_array_equal(render_strokes([dot, *NINE]), render_strokes(NINE))


def test_a_digit_made_of_short_dashes_keeps_them_all():
    ring = arc(30, 50, 30, 50, 0, 360)
    dashes = [ring[i : i + 2] for i in range(len(ring) - 1)]
    np.testing.assert_array_equal(render_strokes(dashes), render_strokes([ring]))


@pytest.mark.parametrize(
    ("strokes", "message"),
    [
        ([], "empty"),
        ([[]], "empty"),
        ([[(5, 5)], [(9, 9), (9, 9)]], "dot"),
        ([[(0, 0), (np.nan, 1)]], "NaN"),
        ([[(-1e308, 0), (1e308, 1)]], "too far"),
        ([(0, 0), (1, 1)], "list of strokes"),
        ([[(0, 0), (1,)]], "list of strokes"),
        (None, "list of strokes"),
        ([np.zeros((100_001, 2))], "100,001"),
    ],
)
def test_bad_drawings_name_the_cause(strokes, message):
    with pytest.raises(ValueError, match=message):
        read_drawing(strokes)


def test_bad_canvases_name_the_cause():
    with pytest.raises(ValueError, match="outside"):
        render_canvas(moved(FOUR, 1, 500), 280)
    with pytest.raises(ValueError, match="got"):
        render_canvas(FOUR, 0)


def test_neighbors_are_the_images_that_their_sources_name():
    (mnist, labels), (styles, digits) = shared_mnist()[0], synthetic_digits()
    why = default_reader().explain(render_strokes(FOUR), k=50)
    assert set(why.sources) == {"mnist", "synthetic"}
    assert (np.diff(why.distances) >= 0).all()
    np.testing.assert_array_equal(why.labels, np.append(labels, digits)[why.neighbors])
    for row, source, image in zip(why.neighbors, why.sources, why.neighbor_images, strict=True):
        np.testing.assert_array_equal(
            image, mnist[row] if source == "mnist" else styles[row - len(mnist)]
        )


@pytest.mark.parametrize("k", [1, 5, 50])
def test_teaching_changes_the_answer_at_once_and_for_one_caller(k):
    reader, image = default_reader(), render_strokes(NINE)
    why = reader.explain(image, k, taught=[(render_strokes(FOUR), 2), (image, 4)])
    assert (why.prediction, why.sources[0], why.distances[0]) == (4, "yours", 0)
    np.testing.assert_array_equal(why.neighbor_images[0], image)
    assert reader.explain(image, k).prediction == 9


def test_the_latest_lesson_on_an_image_counts():
    image = render_strokes(NINE)
    assert default_reader().explain(image, taught=[(image, 4), (image, 8)]).prediction == 8


def test_a_lesson_outvotes_an_identical_reference(train):
    why = default_reader().explain(train[0][0], taught=[(train[0][0], 8)])
    assert (train[1][0], why.prediction) == (5, 8)


@pytest.mark.parametrize("k", [1, 5, 50])
def test_a_lesson_carries_over_to_the_next_drawing_and_leaves_other_digits_alone(k):
    rng, flagged = np.random.default_rng(k), np.array([(0, 12), (45, 0), (25, 100)])
    taught = [(render_strokes([flagged]), 1)]
    assert read_drawing([flagged]).prediction == 7
    for _ in range(10):
        again = render_strokes([flagged + rng.uniform(-2, 2, flagged.shape)])
        assert default_reader().explain(again, k, taught=taught).prediction == 1
    for digit, strokes in DRAWINGS:
        assert (
            default_reader().explain(render_strokes(strokes), k, taught=taught).prediction == digit
        )


@pytest.mark.parametrize("seed", range(5))
def test_one_search_answers_for_every_k(seed):
    rng, reader = np.random.default_rng(seed), default_reader()
    image, *others = (render_strokes([rng.uniform(0, 9, (4, 2))]) for _ in range(4))
    taught = [(other, seed) for other in others] + [(np.roll(image, 1), 3)][: seed % 2]
    matches = reader.search(image, 20, taught)
    for k in (1, 2, 7, 20):
        why = reader.explain(image, k, taught=taught)
        assert matches.predictions()[k - 1] == why.prediction
        assert matches.explain(k).neighbors.tolist() == why.neighbors.tolist()
        assert why.prediction == np.bincount(why.labels, why.weights).argmax()


SMILEY = [
    arc(50, 50, 50, 50, 0, 360),
    [(35, 30), (35, 40)],
    [(65, 30), (65, 40)],
    arc(50, 55, 28, 24, 20, 160),
]


@pytest.mark.parametrize("seed", range(5))
def test_doodles_are_unfamiliar_and_still_get_a_digit(seed):
    scribble = [np.random.default_rng(seed).uniform(0, 100, (15, 2))]
    for why in map(read_drawing, (SMILEY, scribble)):
        assert why.unfamiliar
        assert why.mean_distance > default_reader().unfamiliar_distance
        assert why.prediction in range(10)


def test_real_digits_are_seldom_unfamiliar():
    digits = shared_mnist()[1][0][:400]
    assert np.mean([default_reader().explain(image).unfamiliar for image in digits]) <= 0.02


def test_a_taught_doodle_is_familiar():
    image = render_strokes(SMILEY)
    assert not default_reader().explain(image, taught=[(image, 0)]).unfamiliar


@pytest.mark.parametrize("seed", range(15))
def test_a_number_is_read_in_order_whatever_the_order_of_its_strokes(seed):
    rng = np.random.default_rng(seed)
    chosen = [DRAWINGS[row] for row in rng.integers(0, len(DRAWINGS), 6)]
    strokes = [
        stroke
        for place, (_, drawing) in enumerate(chosen)
        for stroke in moved(drawing, rng.uniform(0.85, 1), [100 * (place % 3), 170 * (place // 3)])
    ]
    read = read_drawn_number([strokes[row] for row in rng.permutation(len(strokes))])
    assert [why.prediction for why in read] == [digit for digit, _ in chosen]
    assert [why.line for why in read] == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("extra", [[], [[(300, 300)]], [[(-20, 112), (170, 114)]]])
def test_a_dot_or_an_underline_is_no_digit(extra):
    read = read_drawn_number([*FOUR, *moved(NINE, 1, [100, 0]), *extra])
    assert [why.prediction for why in read] == [4, 9]
    assert read[0].box == (0, 0, 70, 100)


@pytest.mark.parametrize(
    "strokes", [SMILEY, [[(0, 0), (90, 0)]], [[(0, 0), (90, 1)]], [[(0, 0), (90, 0)], [(5, 99)]]]
)
def test_a_doodle_or_a_dash_is_one_mark(strokes):
    assert [why.unfamiliar for why in read_drawn_number(strokes)] == [True]


def test_too_many_digits_are_refused():
    with pytest.raises(ValueError, match="201 digits"):
        read_drawn_number([[(20 * place, 0), (20 * place, 9)] for place in range(201)])


def test_a_lesson_must_be_a_digit():
    image = render_strokes(NINE)
    with pytest.raises(ValueError, match="12"):
        default_reader().explain(image, taught=[(image, 12)])


def test_styles_are_seeded_and_cover_every_digit():
    images, labels = synthetic_digits(3, seed=1)
    np.testing.assert_array_equal(images, synthetic_digits(3, seed=1)[0])
    assert (images != synthetic_digits(3, seed=2)[0]).any(axis=(1, 2)).all()
    assert set(labels) == set(range(10))


def test_a_reader_takes_a_fitted_model_only_if_it_holds_mnist():
    (images, labels), _ = shared_mnist()
    image = render_strokes(FOUR)
    by_model = DigitReader(ImageKNN("pixels").fit(images, labels)).explain(image)
    assert by_model.neighbors.tolist() == DigitReader("pixels").explain(image).neighbors.tolist()
    with pytest.raises(ValueError, match="MNIST's training images"):
        DigitReader(ImageKNN("pixels").fit(images[:500], labels[:500]))


def test_a_reader_measures_the_styles_with_its_models_metric():
    reader = DigitReader(ImageKNN("pixels", metric="manhattan").fit(*shared_mnist()[0]))
    why = reader.explain(render_strokes(FOUR), k=50)
    gaps = np.abs(why.neighbor_images.astype(int) - why.image).sum(axis=(1, 2))
    assert "synthetic" in why.sources
    np.testing.assert_array_equal(why.distances, gaps)
