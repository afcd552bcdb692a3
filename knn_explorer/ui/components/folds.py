"""A picture of cross-validation: in each round, one part is held out and scored."""

from collections.abc import Mapping, Sequence

from knn_explorer.ui.components import bridge


def folds(key: str, k: int, titles: Mapping[int, str], scores: Mapping[int, Sequence[str]]) -> None:
    """Draw a row for each fold. `titles` and each fold's `scores` are given by k."""
    answers = {each: {"title": titles[each], "scores": scores[each]} for each in scores}
    bridge.mount("folds", key, dict(answers[k]), bridge.Ahead("k", answers))
