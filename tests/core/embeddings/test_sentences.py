from io import BytesIO
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_distances

from knn_core.embeddings import corpus
from knn_core.embeddings.corpus import from_columns, propose_columns, read_file, read_lines
from knn_core.embeddings.flat_map import flatten
from knn_core.embeddings.space import Space
from knn_core.embeddings.terms import terms
from knn_core.embeddings.words import WordWeights, mark_shared

TEXTS = ("Hot soup, please", "It rains again", "¿Cuánta sopa hay, señor?", "Snow is falling")
LABELS = ("food", "weather", "food", "weather")
PAIRS = list(zip(TEXTS, LABELS, strict=True))


def from_file(name, data):
    frame = read_file(name, data)
    return from_columns(frame, *propose_columns(frame))


@pytest.mark.parametrize(
    "form", ["{0}\t{1}", "{1}\t{0}", "{0} | {1}", "{0},{1}", '"{0}",{1}', "{1}: {0}", "{0};{1}\r"]
)
@pytest.mark.parametrize("heading", [[], [("Text", "Label")]])
def test_pasted_labels_are_found(form, heading):
    found = read_lines("\n\n".join(form.format(*pair) for pair in heading + PAIRS))
    assert (found.texts, found.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("form", ["{0} | {1} |", "7\t{1}\t{0}", "{0}\t{1}\t\tok"])
@pytest.mark.parametrize("heading", [[], [("Text", "Label")]])
def test_other_pasted_columns_are_left_out(form, heading):
    found = read_lines("\n".join(form.format(*pair) for pair in heading + PAIRS))
    assert (found.texts, found.labels) == (TEXTS, LABELS)


def test_plain_lines_have_no_labels():
    found = read_lines("\n".join(TEXTS))
    assert (found.texts, found.labels) == (TEXTS, None)


def test_what_is_left_out_is_said_and_spellings_are_one_label():
    found = read_lines("soup | Food\nrice | food \nstew | food\nno label here\nrain | weather")
    assert found.labels == ("food", "food", "food", "weather")
    assert found.notes == ("Left out 1 sentence with no label, such as “no label here”.",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_tables_as_people_save_them(encoding, separator):
    frame = pd.DataFrame({"id": range(4), "tema": LABELS, "frase": TEXTS})
    found = from_file("a.csv", frame.to_csv(index=False, sep=separator).encode(encoding))
    assert (found.texts, found.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("heading", [[], ["frase"]])
def test_one_column_keeps_every_sentence_whole(heading):
    lines = [*heading, *TEXTS]
    workbook = BytesIO()
    pd.DataFrame(lines).to_excel(workbook, index=False, header=False)
    quoted = pd.DataFrame(lines).to_csv(index=False, header=False)
    for name, data in [
        ("a.csv", "\n".join(lines).encode()),
        ("a.csv", quoted.encode()),
        ("a.xlsx", workbook.getvalue()),
    ]:
        found = from_file(name, data)
        assert (found.texts, found.labels) == (TEXTS, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n ", "no sentences"),
        ("a\n" * (corpus.MAX_SENTENCES + 1), "25,000 sentences"),
        ("a" * (corpus.MAX_CHARACTERS + 1), "characters"),
        ("".join(f"sentence {n}\t{n}\n" for n in range(201)), "201 labels"),
    ],
    ids=["empty", "many", "long", "labels"],
)
def test_limits(text, message):
    with pytest.raises(ValueError, match=message):
        read_lines(text)


@pytest.mark.parametrize(
    ("texts", "query", "marked"),
    [
        (["기차가 늦어요", "오늘 날씨가 좋아요"], "내일 날씨는?", ["날씨"]),
        (["El tren llega tarde", "Mañana lloverá"], "¿MAN\u0303ANA?", ["Mañana"]),
        (["火车晚点了", "今天天气很好"], "明天天气", ["天天气"]),
        (["ट्रेन लेट है", "आज मौसम अच्छा"], "मौसम", ["मौसम"]),
    ],
)
def test_words_work_in_other_languages(texts, query, marked):
    weights = WordWeights(texts)
    assert weights.space.search(weights.vectors_of([query]), 1).indices[0, 0] == 1
    assert mark_shared(texts[1], query)[1::2] == marked


def test_sparse_search_equals_a_plain_one_and_marks_lose_no_text():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list("abcdefg!"), rng.integers(1, 4))) for _ in range(80)]
    weights = WordWeights(texts)
    found = weights.space.search(weights.space.vectors, 9)
    plain = np.array(
        [cosine_distances(row, weights.space.vectors)[0] for row in weights.space.vectors]
    )
    assert found.distances == pytest.approx(np.sort(plain)[:, :9], abs=1e-12)
    for text, other in pairwise(texts):
        pieces = mark_shared(text, other)
        assert "".join(pieces) == text
        assert set(pieces[1::2]) == set(terms(text)) & set(terms(other))


def test_texts_without_words_are_all_equally_far():
    weights = WordWeights(["🙂", "?!"])
    assert weights.space.search(weights.vectors_of(["🙂"]), 2).distances.tolist() == [[1, 1]]


def test_a_map_measures_what_it_loses():
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(60, 2)) @ np.linalg.qr(rng.normal(size=(30, 2)))[0].T
    true_map = flatten(Space(flat, "euclidean"))
    assert (true_map.variance_kept, true_map.neighbors_kept) == pytest.approx((1, 1), abs=1e-4)
    poor_map = flatten(Space(rng.normal(size=(200, 30)), "euclidean"))
    assert poor_map.variance_kept < 0.2 and poor_map.neighbors_kept < 0.2
    words = WordWeights(corpus.sample_corpus().texts).space.vectors
    word_map = flatten(Space(words))
    assert word_map.place(words[[3]]) == pytest.approx(word_map.points[3], abs=1e-5)
    with pytest.raises(ValueError, match="examples that differ"):
        flatten(Space(np.ones((5, 4))))
