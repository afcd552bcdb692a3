import zipfile
from contextlib import nullcontext
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from knn_core.embeddings import album
from knn_core.embeddings.album import Photo, list_zip, photo_groups, read_photo, single_file
from knn_core.embeddings.held_out import group_folds, held_out_trial, lone_classes, vector_search
from knn_core.embeddings.pictures import as_jpeg, read_square
from knn_core.embeddings.scenes import Scene, render, sample_scenes
from knn_core.embeddings.space import Space
from knn_core.voting import MAJORITY

MUG = as_jpeg(render(Scene("mug", "sand")))


def zipped(files):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def test_scenes_are_seeded():
    assert sample_scenes() == sample_scenes() != sample_scenes(1)
    assert np.array_equal(render(sample_scenes()[3]), render(sample_scenes()[3]))


def test_a_zip_as_systems_write_it():
    names = ["set/train/café/1.JPG", "set\\dog\\2.jpeg", "./cat/3.png", "__MACOSX/set/dog/._2.jpeg"]
    names += ["set/.DS_Store", "set/dog/Thumbs.db", "set/LICENSE.txt", "set/empty/"]
    files = list_zip(zipped(dict.fromkeys(names, MUG)))
    assert [file.folder for file in files] == ["cat", "dog", "café"]
    assert read_photo(files[0]).raw.shape == (3072,)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: b"not a zip", "not a zip"),
        (lambda: zipped({"a.jpg": MUG}), "Give each class a folder"),
        (lambda: zipped({f"a/{n}.jpg": b"" for n in range(501)}), "501 photos"),
        (lambda: zipped({"a/a.jpg": bytes(21_000_000)}), "unpacks to 21 MB"),
        (lambda: zipped({f"a/{n}.jpg": bytes(17_000_000) for n in range(6)}), "unpacks to 102 MB"),
    ],
)
def test_a_zip_past_a_limit_is_refused_unopened(data, message):
    with pytest.raises(ValueError, match=message):
        list_zip(data())


def test_a_photo_past_the_limit_or_damaged_is_refused():
    file = BytesIO()
    Image.new("1", (5000, 4000)).save(file, "PNG")
    with pytest.raises(ValueError, match=r"20\.0 megapixels"):
        album.decoding_bytes(single_file("large.png", file.getvalue()))
    for size, is_allowed in ((6000, 4000), True), ((24_000, 1000), False):
        file = BytesIO()
        Image.new("L", size).save(file, "JPEG")
        with nullcontext() if is_allowed else pytest.raises(ValueError, match="limit is 13"):
            assert album.decoding_bytes(single_file("large.jpg", file.getvalue())) < 20e6
    with pytest.raises(ValueError, match="damaged"):
        read_photo(single_file("cut.jpg", MUG[:2000]))


def test_a_saved_zip_keeps_classes_and_bursts():
    photos = [Photo.of(read_square(MUG), burst) for burst in ("x", "x", "y", None)]
    files = list_zip(album.write_zip(photos, ["../a", "../a", "../a", "b"]))
    assert [file.folder for file in files] == ["_a", "_a", "_a", "b"]
    assert [read_photo(file).burst for file in files] == ["burst-1", "burst-1", "burst-2", None]


def test_bursts_and_near_copies_are_one_group():
    car, fish = (render(Scene(thing, "sky")) for thing in ("car", "fish"))
    photos = [Photo.of(car, "x"), Photo.of(fish, "x"), Photo.of(fish, "y")]
    photos += [Photo.of(car), Photo.of(read_square(as_jpeg(car, 50))), Photo.of(fish)]
    assert photo_groups(photos, np.array([0, 0, 0, 1, 1, 1])).tolist() == [0, 0, 1, 2, 2, 3]


def test_folds_never_split_a_group_or_take_a_whole_class():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        groups = rng.integers(rng.integers(1, 15), size=40)
        labels = rng.integers(4, size=15)[groups]
        scored = []
        for training, held_out in group_folds(labels, groups):
            assert not set(groups[training]) & set(groups[held_out])
            assert set(labels[training]) == set(labels)
            scored += held_out.tolist()
        assert (
            sorted(scored)
            == np.flatnonzero(~np.isin(labels, lone_classes(labels, groups))).tolist()
        )


def test_bursts_do_not_flatter_the_score():
    rng = np.random.default_rng(0)
    bursts = np.arange(400) // 10
    frames = rng.normal(size=(40, 20))[bursts] + rng.normal(0, 0.01, (400, 20))
    search, labels = vector_search(Space(frames)), bursts % 2  # Labels that mean nothing.
    assert held_out_trial(search, labels, np.arange(400), 1).accuracy(MAJORITY)[0] == 1
    assert held_out_trial(search, labels, bursts, 1).accuracy(MAJORITY)[0] < 0.75
