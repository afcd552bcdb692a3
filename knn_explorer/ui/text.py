"""Keeps users' text as text where Streamlit would read it as markup."""

import re


def in_markdown(text: object) -> str:
    """Wrap text in a code span, the only Markdown that stops images and automatic links."""
    flat = " ".join(str(text).split())
    fence = "`" * (max(map(len, re.findall("`+", flat)), default=0) + 1)
    return f"{fence} {flat} {fence}"


def as_sentence(text: object) -> str:
    """Make a message that may quote users' text safe for Markdown, word by word."""
    plain = re.compile(r"""[("'‘“]*(?:[^\W_]+(?:[-'’,=×][^\W_]+|\.\d+)*)?[%)"'’”.,;:?]*""")  # noqa: RUF001
    return " ".join(w if plain.fullmatch(w) else in_markdown(w) for w in str(text).split())


def listed(items: list[str]) -> str:
    """Join words as a sentence would: "A, B and C"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
