"""Sentences as the words in them, weighted by TF-IDF: the raw side of the comparison."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer

from knn_core.embeddings.space import Space
from knn_core.embeddings.terms import find_terms, terms


def mark_shared(text: str, other: str) -> list[str]:
    """Cut `text` into pieces, of which every second one is also in `other`.

    >>> mark_shared("The train is late", "a LATE train")
    ['The ', 'train', ' is ', 'late', '']
    """
    text, wanted = unicodedata.normalize("NFC", text), set(terms(other))
    cuts = [0]
    for term, start, end in find_terms(text):
        if term not in wanted:
            continue
        overlaps_last = len(cuts) > 1 and start <= cuts[-1]
        if overlaps_last:
            cuts[-1] = end
        else:
            cuts += [start, end]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


class WordWeights:
    """The vocabulary of some texts, in which a word weighs more the fewer texts have it."""

    def __init__(self, texts: Sequence[str]) -> None:
        # Texts of emoji alone have no words, and scikit-learn refuses an empty vocabulary.
        has_words = any(map(terms, texts))
        self._vectorizer = TfidfVectorizer(analyzer=terms, vocabulary=None if has_words else [""])
        self.space = Space(self._vectorizer.fit_transform(texts))

    def vectors_of(self, texts: Sequence[str]) -> Any:
        """Return a sparse row for each text, of length 1, or 0 if it has no known word."""
        return self._vectorizer.transform(texts)
