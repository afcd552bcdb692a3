"""Scripts that repeat the comparison on screen, and run without this project.

They carry the source of the few modules that they need, so that each rule is written once.
"""

import ast
import inspect
from base64 import encodebytes
from types import ModuleType

from knn_core.arrays import Ints
from knn_core.embeddings import dinov2, scenes, terms
from knn_core.embeddings.album import Photo
from knn_core.embeddings.corpus import Corpus
from knn_core.embeddings.model_files import Release
from knn_core.embeddings.photo_model import DINOV2
from knn_core.embeddings.pictures import RAW_SIDE, SQUARE_SIDE
from knn_core.embeddings.scenes import Scene
from knn_core.embeddings.text_model import MAX_TOKENS, MINILM
from knn_explorer.ui.show_code import script
from knn_explorer.views.embeddings.photo_sides import PhotoSet
from knn_explorer.views.embeddings.settings import WEIGHTS, K

_MOST_WRITTEN_OUT = 1000  # Sentences. More than this are read from the downloaded table.

_VOTE = '''
def search_and_vote(title, distances, names, labels, classes):
    """Print the K nearest examples and their vote. Ties go to the earlier row and class."""
    nearest = np.argsort(distances.round(12), kind="stable")[:K]
    nearest = nearest[np.isfinite(distances[nearest])]
    print(title)
    for row in nearest:
        print(f"  {distances[row]:.2f}  {names[row]}", f"({labels[row]})" if labels else "")
    if not labels:
        return
    weights = np.ones(len(nearest))
    if WEIGHTS == "distance":
        is_exact = distances[nearest] < 1e-6  # Exact matches take the whole vote.
        weights = is_exact if is_exact.any() else 1 / distances[nearest]
    tally = dict.fromkeys(classes, 0.0)
    for row, weight in zip(nearest, weights):
        tally[labels[row]] += weight
    print("  Prediction:", max(tally, key=tally.get))
'''

_SENTENCE_IMPORTS = """
import csv
import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances
from tokenizers import Tokenizer, Truncation
"""

_WRITTEN_SENTENCES = """
def load_sentences():
    return TEXTS, LABELS
"""

_DOWNLOADED_SENTENCES = '''
def load_sentences():
    """Read the page's download, which guards some cells from spreadsheets by an apostrophe."""
    with open("sentences.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    texts = [row["text"].removeprefix("'") for row in rows]
    return texts, [row["label"].removeprefix("'") for row in rows if "label" in row]
'''

_COMPARE_SENTENCES = """
def main():
    texts, labels = load_sentences()
    classes = sorted(set(labels))

    words = TfidfVectorizer(analyzer=terms).fit(texts)
    distances = cosine_distances(words.transform([QUERY]), words.transform(texts))[0]
    if distances.min() < 1:
        search_and_vote("By words", distances, texts, labels, classes)
    else:
        print("By words: no example has any of these words.")

    vectors = embed([QUERY, *texts])
    distances = cosine_distances(vectors[:1], vectors[1:])[0]
    search_and_vote("By embedding", distances, texts, labels, classes)


def embed(texts):
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json", revision=COMMIT))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
    tokenizer = tokenizer.compile()
    path = hf_hub_download(MODEL, "onnx/model_quantized.onnx", revision=COMMIT)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A sentence is too little work to share out.
    network = onnxruntime.InferenceSession(path, options)
    vectors = []
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vectors.append(network.run(None, inputs)[0][0].mean(axis=0))
    return np.array(vectors, float)
"""

_PHOTO_IMPORTS = """
from __future__ import annotations

{}

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, {}
from safetensors.numpy import load_file
from sklearn.metrics.pairwise import cosine_distances
from threadpoolctl import threadpool_limits
"""

_COMPARE_PHOTOS = '''
def main():
    query, photos, names, labels = load_photos()

    small = [photo.resize((RAW_SIDE, RAW_SIDE), Image.Resampling.BOX) for photo in [query, *photos]]
    pixels = np.array([np.ravel(photo) for photo in small], float)
    distances = np.linalg.norm(pixels[1:] - pixels[0], axis=1)
    distances[LEFT_OUT] = np.inf
    search_and_vote("By pixels", distances, names, labels, CLASSES)

    network = Dinov2(load_file(hf_hub_download(MODEL, "model.safetensors", revision=COMMIT)))
    with threadpool_limits(1):  # More threads are slower on a busy machine.
        vectors = np.array([network(middle(photo)) for photo in [query, *photos]], float)
    distances = cosine_distances(vectors[:1], vectors[1:])[0]
    distances[LEFT_OUT] = np.inf
    search_and_vote("By embedding", distances, names, labels, CLASSES)


def middle(photo):
    """Return the middle seven eighths, which is what the model sees."""
    margin = SIZE // 14
    scaled = photo.resize((SIZE + 2 * margin, SIZE + 2 * margin), Image.Resampling.BICUBIC)
    return np.asarray(scaled)[margin:-margin, margin:-margin]
'''

_DRAWN_PHOTOS = '''
def load_photos():
    scenes = sample_scenes()
    names = [f"on {scene.background}, light {scene.light:.0%}" for scene in scenes]
    photos = [photograph(scene) for scene in scenes]
    return photograph(Scene(**QUERY)), photos, names, [scene.thing for scene in scenes]


def photograph(scene):
    """Draw a scene, and compress it as the page does."""
    file = BytesIO()
    Image.fromarray(render(scene)).save(file, "JPEG", quality=90)
    return Image.open(file)
'''

_ZIPPED_PHOTOS = """
def load_photos():
    with ZipFile("photos.zip") as archive:
        names = archive.namelist()
        photos = [Image.open(BytesIO(archive.read(name))) for name in names]
    query = Image.open(sys.argv[1] if len(sys.argv) > 1 else BytesIO(b64decode(QUERY)))
    query = ImageOps.exif_transpose(query).convert("RGB")
    return ImageOps.fit(query, (SQUARE_SIDE, SQUARE_SIDE)), photos, names, LABELS
"""

_INSTALL_FOR_PHOTOS = "pip install numpy scikit-learn pillow safetensors huggingface-hub"


def sentences_script(corpus: Corpus, query: str) -> str:
    """Return the script for the Sentences tab."""
    purpose = (
        "Find a sentence's neighbors by words and by embedding.\n\n"
        'pip install numpy scikit-learn onnxruntime "tokenizers>=1" huggingface-hub\n'
    )
    values = {"QUERY": query.strip(), **_shared_values(MINILM), "MAX_TOKENS": MAX_TOKENS}
    if len(corpus.texts) <= _MOST_WRITTEN_OUT:
        values |= {"TEXTS": list(corpus.texts), "LABELS": list(corpus.labels or ())}
        imports, loading = _SENTENCE_IMPORTS.replace("import csv\n", ""), _WRITTEN_SENTENCES
    else:
        purpose += "Run it beside sentences.csv, which is under Download on the page.\n"
        imports, loading = _SENTENCE_IMPORTS, _DOWNLOADED_SENTENCES
    return script(
        purpose, imports, values, _body(_COMPARE_SENTENCES, _VOTE, loading, _source(terms))
    )


def scenes_script(scene: Scene, size: int) -> str:
    """Return the script for the generated scenes."""
    standard = (
        "from collections.abc import Callable\nfrom dataclasses import dataclass\n"
        "from io import BytesIO\nfrom itertools import cycle, product"
    )
    values = {"QUERY": vars(scene), **_photo_values(size), "CLASSES": scenes.THINGS, "LEFT_OUT": []}
    drawing = f"Floats = np.ndarray\n{_source(scenes)}"
    return script(
        f"Find a scene's neighbors by pixels and by embedding.\n\n{_INSTALL_FOR_PHOTOS}\n",
        _PHOTO_IMPORTS.format(standard, "ImageDraw"),
        values,
        _body(_COMPARE_PHOTOS, _VOTE, _DRAWN_PHOTOS, _source(dinov2), drawing),
    )


def own_photos_script(photos: PhotoSet, query: Photo, left_out: Ints) -> str:
    """Return the script for a user's photos, which it reads from the downloaded zip."""
    purpose = (
        f"Find a photo's neighbors by pixels and by embedding.\n\n{_INSTALL_FOR_PHOTOS}\n"
        "Run it beside photos.zip, which is under Download on the page. It classifies the photo\n"
        "that was on screen, or the file that you name after the script.\n"
    )
    standard = (
        "import sys\nfrom base64 import b64decode\n"
        "from io import BytesIO\nfrom zipfile import ZipFile"
    )
    values = {
        **_photo_values(photos.size),
        "CLASSES": list(photos.examples.classes),
        "LABELS": photos.class_names,
        "LEFT_OUT": left_out.tolist(),
    }
    picture = f'QUERY = """\n{encodebytes(query.jpeg).decode()}"""'
    body = _body(_COMPARE_PHOTOS, _VOTE, _ZIPPED_PHOTOS, _source(dinov2), picture)
    return script(purpose, _PHOTO_IMPORTS.format(standard, "ImageOps"), values, body)


def _shared_values(model: Release) -> dict[str, object]:
    return {
        "K": K.value,
        "WEIGHTS": WEIGHTS.value,
        "MODEL": model.repository,
        "COMMIT": model.commit,
    }


def _photo_values(size: int) -> dict[str, object]:
    return {
        **_shared_values(DINOV2),
        "SIZE": size,
        "SQUARE_SIDE": SQUARE_SIDE,
        "RAW_SIDE": RAW_SIDE,
    }


def _body(*parts: str) -> str:
    return "\n\n\n".join(part.strip() for part in (*parts, "main()"))


def _source(module: ModuleType) -> str:
    """Return a module's code below its imports."""
    source = inspect.getsource(module)
    imports = [
        node for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    return "\n".join(source.splitlines()[imports[-1].end_lineno :])
