"""The Embeddings page without a browser, on the real models."""

import json
import re
import subprocess
import sys
from base64 import b64encode
from itertools import count

import pandas as pd
import pytest

from knn_core.embeddings.album import Photo, write_zip
from knn_core.embeddings.scenes import Scene, render
from knn_core.tables.export import safe_csv
from knn_explorer.views.embeddings.settings import EXAMPLES

PHOTOS = "embeddings?v=2&view=photos"
_message_ids = count()


def predictions(page):
    sentences = [page[key]["sentence"] for key in ("raw_verdict", "verdict")]
    return [sentence.rpartition(" is ")[2].removesuffix(".") for sentence in sentences]


def send(page, key, **message):
    page.app.session_state[key] = {
        "message": json.dumps({"id": str(next(_message_ids)), **message})
    }
    return page.run()


def photo(thing, background, pose=0):
    return Photo.of(render(Scene(thing, background, pose=pose)))


def frame(picture, class_id=None, burst=None):
    return {"jpeg": b64encode(picture.jpeg).decode(), "classId": class_id, "burst": burst}


def run_script(page, folder):
    """Run what Show the code gives, and return each side's distances and prediction."""
    page.app.session_state["code"] = True
    source = page.run().app.code[0].value
    assert "knn_core" not in source
    (folder / "script.py").write_text(source, "utf-8")
    output = subprocess.check_output([sys.executable, "-I", "script.py"], cwd=folder, text=True)
    distances = [float(number) for number in re.findall(r"^  (\d+\.\d\d) ", output, re.M)]
    return distances, re.findall("Prediction: (.*)", output)


def tile_distances(page):
    tiles = page["pixels-neighbors"]["tiles"] + page["embedding-neighbors"]["tiles"]
    return [float(tile["detail"].replace(",", "")) for tile in tiles]


def test_the_examples_teach_what_their_titles_say(view):
    page = view("embeddings")
    assert predictions(page) == ["money", "health"]
    assert [len(match["pieces"]) for match in page["embedding-neighbors"]["matches"]] == [1] * 5
    assert page["words-neighbors"]["matches"][0]["pieces"][1].lower() == "our"
    assert predictions(send(page, "typing-q", text=EXAMPLES["Same words"])) == ["sports"] * 2
    assert predictions(send(page, "typing-q", text=EXAMPLES["Negation"])) == ["health"] * 2
    send(page, "typing-q", text="Migraines throb")
    assert "No example has any of these words" in page["raw_verdict"]["sentence"]
    assert predictions(page)[1] == "health"


@pytest.mark.parametrize("tab", ["sentences", "photos"])
def test_the_embedding_scores_far_higher_and_the_map_says_what_it_loses(view, tab):
    text = view(f"embeddings?v=2&view={tab}&show=accuracy").text
    raw, embedded = map(float, re.findall(r"\*\*([\d.]+)%\*\* are right", text))
    assert raw < 60 and embedded > 85
    page = view(f"embeddings?v=2&view={tab}&show=map")
    assert sum("of each point’s 5 nearest" in line.value for line in page.app.caption) == 2
    assert len(page["embedding-map"]["linked"]) == 5


def test_pixels_follow_the_setting_and_the_embedding_the_object(view):
    settings = ["", "&background=night", "&light=60", "&background=grass&cover=20&pose=30"]
    found = [predictions(view(PHOTOS + setting)) for setting in settings]
    assert {embedded for _, embedded in found} == {"mug"}
    assert found[0][0] == "fish" and len({raw for raw, _ in found}) > 1


def test_a_hidden_answer_is_not_sent(view):
    page = view(f"{PHOTOS}&hide=answer")
    with pytest.raises(StopIteration):
        page["verdict"]
    assert page["control-k"]["value"] == 5


def test_the_sentence_script_repeats_the_page(view, tmp_path):
    page = view('embeddings?v=2&k=7&weights=distance&q=It\'s not "the" cold rain')
    shown = page["words-neighbors"]["matches"] + page["embedding-neighbors"]["matches"]
    distances, winners = run_script(page, tmp_path)
    assert distances == [float(match["distance"]) for match in shown]
    assert winners == predictions(page)


def test_the_script_for_many_sentences_reads_the_download(view, tmp_path, monkeypatch):
    monkeypatch.setattr("knn_explorer.views.embeddings.script._MOST_WRITTEN_OUT", 2)
    lines = {"text": ["=cold soup", "'tis raining", "hot soup"], "label": ["-a", "b", "-a"]}
    (tmp_path / "sentences.csv").write_bytes(safe_csv(pd.DataFrame(lines)))
    page = view("embeddings?v=2&sentences=own")
    page.app.text_area(key="pasted").set_value(pd.DataFrame(lines).to_csv(sep="|", index=False))
    next(button for button in page.app.button if button.label == "Use these lines").click()
    send(page.run(), "typing-own", text="more soup")
    shown = page["words-neighbors"]["matches"] + page["embedding-neighbors"]["matches"]
    distances, winners = run_script(page, tmp_path)
    assert distances == [float(match["distance"]) for match in shown]
    assert winners == predictions(page) == ["-a", "-a"]


def test_the_scene_script_repeats_the_page(view, tmp_path):
    page = view(f"{PHOTOS}&object=car&light=70&cover=20&pose=30")
    distances, winners = run_script(page, tmp_path)
    assert distances == pytest.approx(tile_distances(page), rel=1e-3)
    assert winners == predictions(page)


def test_frames_are_examples_at_once_and_bursts_are_held_out_whole(view, tmp_path):
    page = view(f"{PHOTOS}&photos=own&k=3")
    assert "Add photos" in page.says
    cars, fish = ([photo(thing, "sky", pose) for pose in (0, 20)] for thing in ("car", "fish"))
    send(page, "camera", frames=[frame(each, 1, "a") for each in cars])
    send(page, "camera", frames=[frame(each, 2, "b") for each in fish])
    send(page, "camera", frames=[frame(photo("fish", "brick"))])
    assert [each["photos"] for each in page["camera"]["classes"]] == [2, 2]
    assert predictions(page)[1] == "Class 2"

    (tmp_path / "photos.zip").write_bytes(write_zip(cars + fish, ["1", "1", "2", "2"]))
    distances, winners = run_script(page, tmp_path)
    assert distances == pytest.approx(tile_distances(page), rel=1e-3)
    assert winners == predictions(page)

    page.app.button_group(key="control-show").set_value("accuracy")
    assert "are right" not in page.run().text
    assert any("needs a second burst" in line.value for line in page.app.caption)
    send(page, "camera", frames=[frame(photo("car", "sand"), 1, "c")])
    assert "of 3 held-out photos" in page.text
