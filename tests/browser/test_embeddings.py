"""The Embeddings page in a browser, with the real models and Chromium's fake camera."""

import re
import zipfile
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.harness import CHROMIUM, serve
from knn_core import embed_texts
from knn_core.embeddings.pictures import as_jpeg
from knn_core.embeddings.scenes import Scene, render

OWN_PHOTOS = "embeddings?v=2&view=photos&photos=own"


@pytest.fixture
def camera_app(browser, app):
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    with_camera = browser.browser_type.launch(executable_path=CHROMIUM, args=flags)
    user = type(app)(with_camera.new_page(), app.url)
    yield user
    with_camera.close()
    assert user.faults == []


def jpeg(thing, background):
    return as_jpeg(render(Scene(thing, background)))


def zipped(things, backgrounds=("sky", "sand", "grass")):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for thing in things:
            for background in backgrounds:
                archive.writestr(
                    f"set/{thing}/{background}.jpg",
                    jpeg("car" if thing.isdigit() else thing, background),
                )
    return file.getvalue()


def open_uploads(app):
    app.settle()
    expect(app.page.locator("input[type=file]")).to_have_count(0)
    app.press("Upload")
    return app


def hold_button(app, name):
    return app.page.get_by_role("button", name=f"Hold to add to {name}")


def test_typing_is_answered_and_survives_a_reload_on_a_phone(new_app):
    app = new_app(phone=True).open("embeddings")
    box = app.page.get_by_label("Type a sentence")
    box.fill("")
    box.press_sequentially("will it snow <b>tonight")
    expect(app.verdict).to_contain_text("weather")
    expect(app.page.locator("mark", has_text="snow").first).to_be_visible()
    app.reload()
    expect(box).to_have_value("will it snow <b>tonight")
    for tab in ("Sentences", "Photos"):
        app.press(tab)
        app.settle()
        for part in (app.verdict, app.page.get_by_test_id("knn-k")):
            expect(part).to_be_in_viewport(ratio=1)


def test_own_sentences_are_kept_or_named(app):
    app.open("embeddings?v=2&sentences=own&k=1")
    app.page.get_by_label("Paste a sentence").fill(
        "오늘 날씨가 좋아요 | 날씨\n기차가 늦어요 | ![x](/y)"
    )
    app.press("Use these lines")
    app.page.get_by_label("Type a sentence").fill("기차는 어디")
    words = app.page.get_by_test_id("knn-second-verdict")
    expect(words).to_contain_text("![x](/y)")
    app.reload()
    expect(words).to_contain_text("![x](/y)")
    expect(app.page.get_by_label("Paste a sentence")).to_have_value(re.compile("늦어요"))
    assert "기차" not in str(app.params)

    app.upload(b"id,note\n1,=cold soup today\n2,heavy rain again\n", "notes.csv")
    app.shows("notes.csv")
    expect(app.verdict).to_contain_text("this is a search")
    app.settle().upload(b"a\n" * 30_000, "long.txt")
    app.shows("25,000 sentences, which is the limit")
    app.press("Download")
    table = pd.read_csv(app.download("Embeddings (CSV)"))
    assert table["text"].tolist() == ["'=cold soup today", "heavy rain again"]
    assert table.iloc[1, 1:].tolist() == pytest.approx(
        embed_texts(["heavy rain again"])[0], abs=1e-6
    )
    app.reload().shows("is no longer loaded")
    expect(app.verdict).to_have_count(0)


def test_uploaded_photos_are_classified_and_a_refusal_keeps_them(app, new_app):
    app.open(f"{OWN_PHOTOS}&k=1")
    app.press("Start camera")
    app.shows("You can upload photos instead")
    open_uploads(app).upload(zipped(["car", "fish"]), "toys.zip", nth=1)
    expect(hold_button(app, "fish")).to_have_attribute("data-photos", "3")
    open_uploads(app).upload(jpeg("fish", "brick"), "query.jpg", nth=2)
    app.shows("query.jpg")
    expect(app.verdict).to_contain_text("prediction is fish")

    open_uploads(app).upload(zipped("123456789", ["sky"]), "many.zip", nth=1)
    app.shows("11 classes, and the limit is 10")
    files = [("good.jpg", jpeg("car", "night")), ("bad.jpg", b"text")]
    open_uploads(app).page.locator("input[type=file]").first.set_input_files(
        [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files]
    )
    app.shows("Left out 1 file")
    expect(hold_button(app, "car")).to_have_attribute("data-photos", "4")
    app.press("Classes")
    expect(app.page.get_by_label("Name of class 2")).to_have_value("fish")
    app.page.keyboard.press("Escape")
    app.press("Download")
    assert np.load(app.download("Embeddings (NumPy)")).shape == (7, 384)

    expect(hold_button(new_app().open(OWN_PHOTOS), "Class 1")).to_have_attribute("data-photos", "0")
    app.reload().shows("3 photos of “fish”")
    expect(app.verdict).to_contain_text("Add photos")


def test_holding_a_button_teaches_the_camera(camera_app):
    app = camera_app.open(OWN_PHOTOS)
    app.press("Classes")
    app.page.get_by_label("Name of class 1").fill("me")
    app.page.get_by_label("Name of class 1").press("Enter")
    app.page.keyboard.press("Escape")
    app.press("Start camera")
    for name in ("me", "Class 2"):
        button = hold_button(app, name)
        expect(button).to_be_enabled()
        button.hover()
        app.page.mouse.down()
        expect(button).to_have_attribute("data-photos", re.compile("^[2-9]"))
        app.page.mouse.up()
    expect(app.verdict).to_contain_text(re.compile("is (me|Class 2)"))
    neighbors = app.page.get_by_role("group", name="Nearest by pixels")
    expect(neighbors).not_to_have_text(neighbors.text_content())  # The frames keep coming.

    track = app.page.locator("video").evaluate_handle("video => video.srcObject.getTracks()[0]")
    # A click in the very tick of a frame, which Streamlit gives to the camera's fragment alone.
    button.evaluate(
        """button => {
          const [tab] = document.querySelectorAll(".st-key-tabs button");
          const { channel } = button.getRootNode().knn, post = channel.post;
          channel.post = () => { channel.post = post; post(); tab.click(); };
        }"""
    )
    app.page.wait_for_function("track => track.readyState === 'ended'", arg=track)


def test_plain_http_says_why_there_is_no_camera(app):
    app.page.add_init_script("Object.defineProperty(window, 'isSecureContext', {value: false})")
    app.open(OWN_PHOTOS).shows("withhold the camera on plain HTTP")
    expect(app.page.get_by_role("button", name="Start camera")).to_be_disabled()


def test_without_the_models_the_raw_side_works(new_app, tmp_path):
    with serve(env={"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}) as server:
        app = new_app(server.url).open("embeddings")
        for tab, winner in (("Sentences", "money"), ("Photos", "fish")):
            app.press(tab)
            expect(app.page.get_by_test_id("knn-second-verdict")).to_contain_text(winner)
            app.settle().shows("offline mode is enabled")
