import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.search import Index
from knn_explorer.images import image_sets


def test_moving_k_on_mnist_starts_no_search(view, monkeypatch):
    page = view("mnist")
    searches = []
    monkeypatch.setattr(Index, "search", lambda *arguments, **_: searches.append(arguments))
    for k, right in (1, "9,691"), (50, "9,534"):
        page.app.slider("control-k").set_value(k)
        assert f"{right} of 10,000" in page.run().text
    assert searches == []


@pytest.mark.parametrize(
    ("filters", "check"),
    [
        ("show=mistakes", lambda tile: tile["wrong"]),
        ("digit=8&shuffle=3&page=2", lambda tile: tile["caption"].startswith("True: 8, Pred: ")),
        ("split=train&digit=5", lambda tile: tile["caption"] == "True: 5"),
    ],
)
def test_gallery_filters(view, filters, check):
    tiles = view(f"mnist?{filters}")["gallery"]["tiles"]
    assert len(tiles) == 24
    assert all(map(check, tiles))


def test_close_votes_are_close_and_k_1_has_none(view):
    *_, second, first = sorted(share for _, share, _ in view("mnist?show=close")["verdict"]["bars"])
    assert first - second <= 0.25
    assert view("mnist?show=close&k=1").app.info[0].value == "No image passes these filters."


def test_a_training_image_is_not_its_own_neighbor(view):
    tiles = view("mnist?split=train&index=59999&k=50")["differences"]["tiles"]
    assert len(tiles) == 50
    assert "vs. 59999" not in [tile["detail"] for tile in tiles]


def test_a_second_image_set_has_its_own_images_and_names(view, monkeypatch):
    stand_in = tuple((images, 9 - labels) for images, labels in shared_mnist())
    fashion = image_sets.IMAGE_SETS["fashion"]._replace(load=lambda _: stand_in)
    monkeypatch.setitem(image_sets.IMAGE_SETS, "fashion", fashion)
    page = view("mnist?images=fashion")
    assert page["gallery"]["tiles"][0]["caption"] == "True: Pullover, Pred: Pullover"
    assert "Pullover" in page.says
    page.app.selectbox("control-digit").select("3")
    assert page.run()["gallery"]["tiles"][0]["caption"] == "True: Dress, Pred: Dress"
    assert view("mnist")["gallery"]["tiles"][0]["caption"] == "True: 7, Pred: 7"


def test_centering_methods_withstand_a_shift_that_pixels_do_not(view):
    curves = view("limits?view=accuracy").curves()
    pixels = curves.pop("Pixels")
    assert pixels[0] > 0.95 > 0.5 > pixels[2]
    assert [curve[2] > 0.95 for curve in curves.values()] == [True] * 3


def test_the_ladder_descends_from_the_published_error_of_pixels(view):
    errors = view("limits?view=ladder").curves()["Computed here"]
    assert errors[0] == pytest.approx(3.09)
    assert errors == sorted(errors, reverse=True)
    assert errors[3] < 0.6
