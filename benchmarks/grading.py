"""How often the Lab names a student's mistake, and how often it names one that was not made.

python -m benchmarks.grading [--seeds 11 12 13 14 15]
"""

import argparse
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator

import numpy as np

from benchmarks.student_programs import Program, known_mistakes, other_mistakes, right_programs
from knn_core.datasets.mnist import shared_mnist
from knn_core.datasets.shapes import SHAPES
from knn_core.lessons.grading import Answers, find_cause, grade
from knn_core.lessons.homework import QUERIES, TRAINING_IMAGES, scene_task
from knn_core.lessons.mistakes import Mistake, common_mistakes
from knn_core.lessons.task import Task
from knn_core.plane.scene import Recipe, make_scene

K = 5
GROUPS = {
    "Right": right_programs(),
    "A known mistake": known_mistakes(K),
    "Another mistake": other_mistakes(),
}
UPLOADS = ("The starter notebook's file", "Labels alone")
OUTCOMES = ("Passed", "Named", "No cause", "False cause")


def tasks(seed: int) -> Iterator[Task]:
    """Yield a task on each shape, and one on a part of MNIST. Seed 0 gives the Lab's defaults."""
    for shape in SHAPES:
        yield scene_task(make_scene(Recipe(shape, seed=seed)), K, seed)
    (images, labels), (test_images, _) = shared_mnist()
    part = seed % (len(images) // TRAINING_IMAGES)
    train = slice(part * TRAINING_IMAGES, (part + 1) * TRAINING_IMAGES)
    queries = test_images[part * QUERIES : (part + 1) * QUERIES].reshape(QUERIES, -1)
    points = images[train].reshape(TRAINING_IMAGES, -1)
    yield Task(points, labels[train].astype(np.intp), tuple("0123456789"), queries, K)


def judge(task: Task, mistakes: list[Mistake], program: Program, answers: Answers) -> str:
    """Return one of `OUTCOMES`."""
    if grade(task, answers).is_right:
        return "Passed"
    cause = find_cause(task, answers, mistakes)
    if not cause:
        return "No cause"
    if program.names.startswith("k = ") and cause == f"k is not {task.k}":
        return "Named"
    return "Named" if program.names and re.search(rf"{program.names}\b", cause) else "False cause"


def main() -> None:
    """Print the table, and each false cause."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(11, 16))
    warnings.simplefilter("ignore")  # scikit-learn remarks on pixels that never change.
    counts: Counter[tuple[str, str, str]] = Counter()
    for task in (task for seed in parser.parse_args().seeds for task in tasks(seed)):
        mistakes = common_mistakes(task)
        kind = "pixels" if task.is_images else "plane"
        for group, programs in GROUPS.items():
            for name, program in programs.items():
                if program.only not in ("", kind):
                    continue
                predictions, neighbors = program.run(task.points, task.codes, task.queries, K)
                for upload, listed in zip(UPLOADS, (neighbors, None), strict=True):
                    answers = Answers(predictions, listed)
                    outcome = judge(task, mistakes, program, answers)
                    counts[upload, group, outcome] += 1
                    if outcome == "False cause" or (group == "Right" and outcome != "Passed"):
                        cause = find_cause(task, answers, mistakes)
                        print(f"{upload}, {kind}, {name}: {cause!r}", file=sys.stderr)
    print(f"| Upload | Programs | {' | '.join(OUTCOMES)} |\n|{' --- |' * (2 + len(OUTCOMES))}")
    for upload in UPLOADS:
        for group, programs in GROUPS.items():
            cells = " | ".join(str(counts[upload, group, outcome]) for outcome in OUTCOMES)
            print(f"| {upload} | {group} ({len(programs)}) | {cells} |")


if __name__ == "__main__":
    main()
