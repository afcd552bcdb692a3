"""Sentences as the words in them, weighted by TF-IDF: the raw side of the comparison."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer

# Python's `\w` leaves out combining marks, which would cut Hindi or Thai words at each vowel.
_MARKS = "".join(
    char for char in map(chr, range(0x300, 0x3100)) if unicodedata.category(char).startswith("M")
)
# Scripts that put no spaces between words, or join grammar to them as Korean does: Thai and Lao,
# Myanmar, Khmer, kana, Chinese characters and Hangul. Their terms are pairs of characters.
_JOINED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_LETTER = f"[^\\W_{_JOINED}]"
_RUN = re.compile(f"(?P<joined>[{_JOINED}]+)|{_LETTER}(?:['’]?{_LETTER}|[{_MARKS}])*")


def terms(text: str) -> list[str]:
    """Return a text's words in lower case, and pairs of characters where spaces do not help.

    >>> terms("Don’t stop, señor! 날씨가")
    ["don't", 'stop', 'señor', '날씨', '씨가']
    """
    return [term for term, _, _ in _find_terms(unicodedata.normalize("NFC", text))]


def mark_shared(text: str, other: str) -> list[str]:
    """Cut `text` into pieces, of which every second one is also in `other`.

    >>> mark_shared("The train is late", "a LATE train")
    ['The ', 'train', ' is ', 'late', '']
    """
    text, wanted = unicodedata.normalize("NFC", text), set(terms(other))
    cuts = [0]
    for term, start, end in _find_terms(text):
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
        self.vectors = self._vectorizer.fit_transform(texts)

    def vectors_of(self, texts: Sequence[str]) -> Any:
        """Return a sparse row for each text, of length 1, or 0 if it has no known word."""
        return self._vectorizer.transform(texts)


def _find_terms(text: str) -> Iterator[tuple[str, int, int]]:
    for run in _RUN.finditer(text):
        start, end = run.span()
        if run["joined"] and end - start > 1:
            yield from ((text[at : at + 2], at, at + 2) for at in range(start, end - 1))
        else:
            yield run[0].casefold().replace("’", "'"), start, end
