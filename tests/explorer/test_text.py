import random

import pytest

from knn_explorer.ui.show_code import script
from knn_explorer.ui.text import as_sentence, in_markdown, listed


def test_a_code_span_cannot_be_closed_from_inside():
    assert in_markdown("a `` b\n\n# c") == "``` a `` b # c ```"


@pytest.mark.parametrize("word", ["![x](y)", "www.example.com", "a@b.org", ":red[x]", "$x$", "*a*"])
def test_markup_in_a_message_is_quoted_and_prose_is_not(word):
    assert as_sentence(f"Row 3 (of 1,000) holds {word}") == f"Row 3 (of 1,000) holds ` {word} `"


def test_lists_read_as_prose():
    assert [listed(list("ABC"[:count])) for count in (1, 2, 3)] == ["A", "A and B", "A, B and C"]


@pytest.mark.parametrize("seed", range(10))
def test_any_text_comes_out_of_a_script_unchanged(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("'\"\\\n\r {}#()é\u2028x", k=size)) for size in (5, 300)]
    scope = {}
    exec(script("A test.", "", {"ONE": texts[1], "ALL": texts}, ""), scope)
    assert (scope["ONE"], scope["ALL"]) == (texts[1], texts)
