"""What counts as a word. Exported scripts carry this file, so it needs only Python itself."""

import re
import unicodedata
from collections.abc import Iterator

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
    return [term for term, _, _ in find_terms(unicodedata.normalize("NFC", text))]


def find_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each term with its start and end in the text."""
    for run in _RUN.finditer(text):
        start, end = run.span()
        if run["joined"] and end - start > 1:
            yield from ((text[at : at + 2], at, at + 2) for at in range(start, end - 1))
        else:
            yield run[0].casefold().replace("’", "'"), start, end
