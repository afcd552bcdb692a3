"""The real models, and a stand-in on loopback for the host that they come from."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import huggingface_hub
import numpy as np
import pytest
from PIL import Image

from knn_core import embed_photos, embed_texts
from knn_core.embeddings import PhotoModel, TextModel
from knn_core.embeddings.model_files import FOLDER_VARIABLE, ModelFile, Release, find_files
from knn_core.embeddings.photo_model import DINOV2
from knn_core.embeddings.pictures import read_square
from knn_core.embeddings.scenes import Scene, render
from knn_core.embeddings.text_model import MINILM


def saved(pixels, form="PNG", **options):
    file = BytesIO()
    Image.fromarray(pixels).save(file, form, **options)
    return file.getvalue()


def test_texts_give_unit_rows_that_follow_meaning():
    heard = []
    texts = [
        "My head hurts",
        "I have a migraine",
        "The train is late",
        "",
        "비가 와요",
        "word " * 5000,
    ]
    rows = embed_texts(texts, heard.append)
    assert rows.shape == (6, 384) and rows.dtype == np.float32
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-6)
    assert rows[0] @ rows[1] > 0.5 > rows[0] @ rows[2]
    assert heard[-1] == 1


def test_a_sentence_has_one_vector_whatever_comes_with_it():
    texts = [f"sentence number {n}" for n in range(120)]
    assert np.array_equal(embed_texts(texts)[77], embed_texts([texts[77]])[0])


def test_dinov2_agrees_with_the_reference_implementation():
    y, x = np.mgrid[:256, :256]
    picture = np.stack([x, y, (x // 32 + y // 32) % 2 * 255], axis=-1).astype(np.uint8)
    # From the image processor and `Dinov2Model` of Transformers on PyTorch 2.13, at length 1.
    expected = [-0.0315, 0.0330, -0.0279, -0.0468, -0.0273, -0.0034, 0.0145, 0.0360]
    (row,) = embed_photos([picture])
    assert row.dtype == np.float32 and np.linalg.norm(row) == pytest.approx(1)
    assert row[:8] == pytest.approx(expected, abs=1e-3)


def test_bytes_paths_and_arrays_of_a_picture_agree(tmp_path):
    picture = render(Scene("mug", "sand"))
    path = tmp_path / "mug.png"
    path.write_bytes(saved(picture))
    forms = [picture, picture / 255, path.read_bytes(), path, str(path), Image.fromarray(picture)]
    heard = []
    rows = embed_photos(forms, heard.append, size=56)
    assert (rows == rows[0]).all()
    assert heard == sorted(heard) and heard[-1] == 1


def test_pictures_are_read_as_they_look():
    picture = render(Scene("house", "sky"))
    exif = Image.Exif()
    exif[0x0112] = 6  # Stored on its side.
    assert np.array_equal(read_square(saved(np.rot90(picture), exif=exif)), picture)
    assert (read_square(saved(np.zeros((9, 9, 4), np.uint8))) == 255).all()
    assert (read_square(saved(np.full((9, 9), 100 * 257, np.uint16))) == 100).all()
    wide = np.pad(picture, ((0, 0), (100, 100), (0, 0)))
    assert np.array_equal(read_square(wide), picture)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: embed_texts("one text"), "in a list"),
        (lambda: embed_texts(["a", None]), "None at position 1"),
        (lambda: embed_photos(b"bytes"), "in a list"),
        (lambda: embed_photos(np.zeros((20, 20, 3))), "in a list"),
        (lambda: embed_photos([b"not a picture"]), "Picture 0: The file is not a JPEG"),
        (lambda: embed_photos([np.full((5, 5), np.nan)]), "from 0 to 255"),
        (lambda: embed_photos([np.zeros((3, 9, 9))]), r"shape \(3, 9, 9\)"),
        (lambda: embed_photos([], size=100), "multiple of 14"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_no_input_gives_no_rows():
    assert embed_texts([]).shape == embed_photos([]).shape == (0, 384)


def test_models_load_from_a_named_folder(tmp_path, monkeypatch):
    expected = embed_texts(["hello"])
    (tmp_path / MINILM.name).mkdir()
    for path in find_files(MINILM):
        (tmp_path / MINILM.name / path.name).write_bytes(path.read_bytes())
    assert np.array_equal(TextModel(tmp_path / MINILM.name).embed(["hello"]), expected)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    assert np.array_equal(embed_texts(["hello"]), expected)
    with pytest.raises(FileNotFoundError, match=DINOV2.name):
        PhotoModel()
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(ValueError, match="damaged"):
        PhotoModel()


WEIGHTS = b"weights" * 1000
TINY = Release("a/tiny", "0" * 40, (ModelFile("w", 7000, hashlib.sha256(WEIGHTS).hexdigest()),))


@pytest.fixture
def host(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            status, body = server.answer
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    def move_to(port):
        address = f"http://127.0.0.1:{port}/w"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: address)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.move_to = 0, move_to
    move_to(server.server_port)
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DOWNLOAD_TIMEOUT", 2)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_model_downloads_once_with_progress(host):
    host.answer, heard = (200, WEIGHTS), []
    assert find_files(TINY, progress=heard.append)[0].read_bytes() == WEIGHTS
    assert find_files(TINY)[0].read_bytes() == WEIGHTS
    assert host.requests == 1 and heard[-1] == 1


@pytest.mark.parametrize(
    ("answer", "cause"), [((503, b""), "503"), ((200, b"Log in to the Wi-Fi"), "checksum")]
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(host, tmp_path, answer, cause):
    host.answer = answer
    with pytest.raises(ConnectionError, match=f"tiny could not be downloaded.*{cause}"):
        find_files(TINY)
    assert host.requests == 1
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_dead_or_silent_host_is_named(host):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        host.move_to(silent.getsockname()[1])
        with pytest.raises(ConnectionError, match="refused"):
            find_files(TINY)
        silent.listen()
        with pytest.raises(ConnectionError, match="timed out"):
            find_files(TINY)
