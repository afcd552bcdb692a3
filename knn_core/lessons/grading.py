"""Checks a student's kNN predictions, and names a mistake only if the evidence singles it out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Ints
from knn_core.lessons.mistakes import Mistake, correct_program
from knn_core.lessons.task import Task

# These were chosen with those of mistakes.py.
_MANY_CLASSES = 10  # Luck must then hit the class too, so one wrong answer fewer will do.
_WRONG_FOR_SEVERAL_KS = 4
_WRONG_FOR_UNUSUAL_TIES = 10
_WRONG_NEIGHBORHOODS = 3
_KS_TO_LIST = 3


class Answers(NamedTuple):
    """A class number for each query, and perhaps the training rows that voted, (queries, k)."""

    predictions: Ints
    neighbors: Ints | None = None


class Grade(NamedTuple):
    """How answers compare with those of correct programs.

    Attributes:
        wrong: The queries that no correct program answers so.
        tie_choices: How many right answers settle a tie in another way than we do.
        wrong_neighbors: The queries whose listed neighbors are not the k nearest.
    """

    wrong: Ints
    tie_choices: int
    wrong_neighbors: Ints

    @property
    def is_right(self) -> bool:
        """Whether there is nothing to explain."""
        return not self.wrong.size and not self.wrong_neighbors.size


def grade(task: Task, answers: Answers) -> Grade:
    """Compare answers with what a correct program may give."""
    predictions, count = answers.predictions, len(task.queries)
    if len(predictions) != count:
        raise ValueError(f"{len(predictions)} answers, {count} expected.")
    right = task.acceptable[np.arange(count), predictions]
    tie_choices = int((right & (predictions != task.answers)).sum())
    wrong_neighbors = np.flatnonzero(~_has_neighbors(correct_program(task), answers))
    return Grade(np.flatnonzero(~right), tie_choices, wrong_neighbors)


def find_cause(task: Task, answers: Answers, mistakes: Sequence[Mistake]) -> str:
    """Return the finding of the one mistake that gives every one of the answers, or else ""."""
    outcome, queries = grade(task, answers), np.arange(len(task.queries))
    if outcome.is_right:
        return ""
    fitting = [
        mistake
        for mistake in mistakes
        if mistake.possible[queries, answers.predictions].all()
        and _has_neighbors(mistake, answers).all()
    ]
    if answers.neighbors is None:
        return _by_predictions(task, answers.predictions, len(outcome.wrong), fitting)
    # With the right neighbors only the vote can be at fault, and few mistakes are left.
    if len(outcome.wrong_neighbors) >= _WRONG_NEIGHBORHOODS or not outcome.wrong_neighbors.size:
        return _shared_finding(fitting)
    return ""


def _by_predictions(task: Task, predictions: Ints, wrong: int, fitting: list[Mistake]) -> str:
    if (predictions == predictions[0]).all():
        return ""  # Faults beyond counting give one answer throughout.
    # A mistake that leaves many answers to ties fits too much, unless they fell in a usual way.
    suspects = [each for each in fitting if (each.usual == predictions).all(axis=1).any()]
    if not suspects and wrong >= _WRONG_FOR_UNUSUAL_TIES:
        suspects = [each for each in fitting if (each.possible.sum(axis=1) > 1).sum() <= wrong]
    evidence = wrong + 1 if len(task.names) >= _MANY_CLASSES else wrong
    if not suspects or evidence < min(each.evidence for each in suspects):
        return ""
    if len(suspects) > 1 and all(each.is_wrong_k for each in suspects):
        if evidence < _WRONG_FOR_SEVERAL_KS:
            return ""
        finding = f"k is not {task.k}"
        if len(suspects) <= _KS_TO_LIST:
            ks = " and for ".join(f"k = {each.k}" for each in suspects)
            finding += f". These are the answers for {ks}"
        return finding
    return _shared_finding(suspects)


def _shared_finding(mistakes: list[Mistake]) -> str:
    findings = {mistake.finding for mistake in mistakes}
    return findings.pop() if len(findings) == 1 else ""


def _has_neighbors(program: Mistake, answers: Answers) -> Bools:
    """Mark the queries whose listed neighbors the program may have found. No list always fits."""
    listed, count = answers.neighbors, len(answers.predictions)
    if listed is None:
        return np.ones(count, dtype=bool)
    if listed.shape[1] != program.k:
        return np.zeros(count, dtype=bool)
    found = [len(set(rows) & set(among)) for rows, among in zip(listed, program.rows, strict=True)]
    return np.asarray(np.array(found) == program.k)
