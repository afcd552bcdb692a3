import json
import re
import tracemalloc
import uuid

import numpy as np
import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons import costs
from knn_core.search import Index
from knn_explorer import SITE
from knn_explorer.images import image_sets
from knn_explorer.server import jobs
from knn_explorer.server.cache import Cache
from knn_explorer.ui.percent import percent
from knn_explorer.views.mnist import browser

RIGHT_BY_K = json.loads((SITE / "tests" / "mnist-correct-by-k.json").read_text())


def click(page, key, **message):
    page.app.session_state[key] = {"message": json.dumps({"id": uuid.uuid4().hex, **message})}
    return page.run()


def listed(page):
    return [tile["value"] for tile in page["gallery"]["tiles"]]


def open_row(page):
    return int(page["asked"]["tiles"][0]["detail"].split()[-1])


def ahead(payload, k):
    """What the browser shows while it is ahead of the server."""
    return payload | payload["ahead"]["answers"][str(k)]


def tiles_of(payload):
    every, changed = payload["tiles"] + payload["later"], payload.get("changed", {})
    count = payload.get("count", len(payload["tiles"]))
    return [changed.get(str(i), every[i]) for i in range(count)]


def test_moving_k_starts_no_search(view, monkeypatch):
    page = view("mnist")
    searches = []
    monkeypatch.setattr(Index, "search", lambda *arguments, **_: searches.append(arguments))
    for k, right in (1, "9,691"), (50, "9,534"):
        assert f"{right} of 10,000" in page.slide("k", k)["accuracy"]["rest"]
    assert searches == []


@pytest.mark.parametrize("address", ["index=115&page=5", "index=115&page=11&ties=nearest"])
def test_what_is_sent_ahead_for_a_k_is_what_the_server_shows_there(view, address):
    page = view(f"mnist?v=2&{address}")
    sent = {key: page[key] for key in ("gallery", "neighbors", "verdict", "accuracy")}
    captions = set()
    for k in 1, 2, 50:
        page.slide("k", k)
        for key in "gallery", "neighbors":
            assert tiles_of(ahead(sent[key], k)) == page[key]["tiles"]
        assert ahead(sent["verdict"], k)["sentence"] == page["verdict"]["sentence"]
        assert ahead(sent["accuracy"], k)["rest"] == page["accuracy"]["rest"]
        captions.add(str(page["gallery"]["tiles"]))
    assert len(captions) > 1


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


def test_filtered_images_are_counted(view):
    assert view("mnist?show=mistakes")["count"]["rest"] == "312 images pass these filters."
    assert view("mnist?show=close&k=1")["count"]["rest"] == "No image passes these filters."
    *_, second, first = sorted(share for _, share, _ in view("mnist?show=close")["verdict"]["bars"])
    assert first - second <= 0.25


def test_a_training_image_is_not_its_own_neighbor(view):
    tiles = view("mnist?split=train&index=59999&k=50")["neighbors"]["tiles"]
    assert len(tiles) == 50
    assert tiles[0]["detail"] != "d = 0"


def test_each_view_is_what_its_address_opens(view):
    page = view("mnist")
    moves = [
        lambda: page.app.number_input("control-index").set_value(9000),
        lambda: page.app.button_group("control-show").set_value("mistakes"),
        lambda: click(page, "gallery", value=listed(page)[7]),
        lambda: page.slide("k", 1),
        lambda: page.app.button("shuffle").click(),
        lambda: page.app.button_group("control-view").set_value("confusion"),
        lambda: click(page, "gallery", value=listed(page)[2]),
        lambda: page.slide("k", 9),
        lambda: page.app.button_group("control-view").set_value("gallery"),
    ]
    for move in moves:
        move()
        page.run()  # This may run only a fragment, which has a saver of its own.
        fresh = view("mnist?" + page.run()["saver"]["query"])
        assert (listed(page), open_row(page)) == (listed(fresh), open_row(fresh))


def test_the_gallery_keeps_its_place_after_a_look_at_the_matrix(view):
    page = view("mnist?v=2&page=3&index=50")
    page.app.button_group("control-view").set_value("confusion")
    click(page.run(), "matrix", true=4, predicted=9)
    click(page, "gallery", value=listed(page)[1])
    page.app.button_group("control-view").set_value("gallery")
    assert (listed(page.run())[0], open_row(page)) == (48, 50)


def test_the_explained_image_is_always_in_the_cell(view):
    page = view("mnist?v=2&view=confusion&cell=4_9")
    opened = set()
    for k in 5, 1, 50, 2:
        page.slide("k", k)
        assert page["verdict"]["prediction"] == "9"
        assert page["cell"]["rest"] == f"{page['matrix']['counts'][4][9]} images"
        opened.add(open_row(page))
        click(page, "gallery", value=listed(page)[-1])
    assert len(opened) > 1
    assert "empty" in view("mnist?v=2&view=confusion&cell=1_0").says


def test_the_matrix_opens_on_the_commonest_mistake_and_adds_up(view):
    page = view("mnist?view=confusion")
    assert page["cell"]["lead"] == "True 7, predicted 1:"
    right = [np.trace(ahead(page["matrix"], k)["counts"]) for k in range(1, 51)]
    assert right == RIGHT_BY_K["euclidean"]


@pytest.mark.parametrize(
    ("query", "first", "row"),
    [
        ("index=9999", 0, 9999),
        ("page=3", 48, 0),
        ("page=3&index=5", 48, 5),
        ("digit=2&index=0", 1, 1),
        ("shuffle=1", int(np.random.RandomState(1).permutation(10_000)[0]), 0),
    ],
)
def test_a_version_1_link_opens_the_same_page_and_image(view, query, first, row):
    page = view(f"mnist?v=1&{query}")
    assert (listed(page)[0], open_row(page)) == (first, row)


def test_a_version_1_link_to_the_matrix_keeps_its_image(view):
    second = listed(view("mnist?v=2&view=confusion&cell=4_9"))[1]
    assert open_row(view(f"mnist?v=1&view=confusion&cell=4_9&index={second}")) == second


def test_the_script_explains_the_open_image(view):
    for query, words in (
        ("split=train&index=77", "x_train[[INDEX]]"),
        ("index=77", "x_test[[INDEX]]"),
    ):
        page = view(f"mnist?v=2&k=7&{query}")
        page.app.session_state["code"] = True
        source = page.run().app.code[0].value
        assert all(part in source for part in ("INDEX = 77", "K = 7", words))


def test_the_open_image_unrolls_into_its_numbers(view):
    numbers = view("mnist?v=2&numbers=1&index=8")["numbers"]["numbers"]
    assert numbers == shared_mnist()[1][0][8].ravel().tolist()


def test_a_second_image_set_has_its_own_images_and_names(view, monkeypatch):
    stand_in = tuple((images[:600], 9 - labels[:600]) for images, labels in shared_mnist())
    fashion = image_sets.IMAGE_SETS["fashion"]._replace(load=lambda _: stand_in)
    monkeypatch.setitem(image_sets.IMAGE_SETS, "fashion", fashion)
    monkeypatch.setattr(jobs, "_results", Cache())  # No other test may meet the stand-in.
    monkeypatch.setattr(browser, "_for_every_k", Cache())
    page = view("mnist?images=fashion")
    assert page["gallery"]["tiles"][0]["caption"] == "True: Pullover, Pred: Pullover"
    assert "Pullover" in page.says
    assert "of 600" in page["accuracy"]["rest"]
    assert (
        view("mnist?images=fashion&digit=3")["gallery"]["tiles"][0]["caption"][:11] == "True: Dress"
    )
    assert view("mnist")["gallery"]["tiles"][0]["caption"] == "True: 7, Pred: 7"


@pytest.mark.parametrize("tab", ["gallery", "confusion", "cost"])
def test_a_hidden_answer_is_not_given_away(view, tab):
    page = view(f"mnist?v=2&view={tab}&hide=answer")
    mounted = [element.proto for element in page.app.get("bidi_component")]
    keys = {proto.id.split("-", 2)[-1] for proto in mounted}
    assert "control-k" in keys
    assert keys.isdisjoint({"verdict", "accuracy", "neighbors", "cell", "accuracy curve"})
    assert not any(b"Pred:" in proto.bytes or b'"counts":[' in proto.bytes for proto in mounted)


def test_the_price_opens_on_the_plain_search(view):
    page = view("mnist?view=cost")
    assert page["verdict"]["sentence"].startswith("A plain search measures all 60,000 images")
    assert page["time"]["series"][0]["x"] == list(costs.SIZES)
    assert view("mnist?v=2&view=cost&hide=answer")["time"]["series"][0]["x"] == [1000]
    assert re.search(r"all 300 images .* for 60,000", page.slide("size", "300").says)


def test_more_images_bring_accuracy_and_measuring_them_takes_little_memory():
    costs.measure_costs(shared_mnist(), (3000,))  # Imports and compiling are not its cost.
    tracemalloc.start()
    small, large = costs.measure_costs(shared_mnist(), (100, 10_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (small.memory, large.memory) == (100 * 784, 10_000 * 784)
    assert large.accuracy[4] > small.accuracy[4] + 0.25
    assert peak < 4 * large.memory  # One copy of the images as float32 would be that.


def test_only_all_is_100_percent_and_only_none_is_0():
    for total in 200, 10_000:
        for decimals in 0, 1:
            written = [float(percent(n / total, decimals)[:-1]) for n in range(total + 1)]
            assert (written.count(0), written.count(100)) == (1, 1)
