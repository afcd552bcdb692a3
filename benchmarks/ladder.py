"""The ladder's MNIST error rates and times, beside scikit-learn on raw pixels.

python -m benchmarks.ladder [--methods pixels deformation]
"""

import argparse
from time import perf_counter

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from knn_core.datasets.mnist import shared_mnist
from knn_core.evaluation import score_table
from knn_core.images import METHODS, VALIDATION_ROWS, ImageKNN
from knn_core.search.threads import cores
from knn_core.voting import VoteRule

MOST_K = 10


def scikit_learn() -> tuple[float, float]:
    """Return the test error and the seconds to fit and predict, on float32 pixels at k=1."""
    (x_train, y_train), (x_test, y_test) = shared_mnist()
    train, test = (x.reshape(len(x), -1).astype(np.float32) for x in (x_train, x_test))
    start = perf_counter()
    accuracy = KNeighborsClassifier(1).fit(train, y_train).score(test, y_test)
    return 1 - accuracy, perf_counter() - start


def rung(name: str, baseline: float) -> str:
    """Measure one method at its default settings, and return its row of the table."""
    (x_train, y_train), (x_test, y_test) = shared_mnist()
    method = METHODS[name]
    rule = VoteRule(method.weights)
    ImageKNN(name).fit(x_train[:3000], y_train[:3000]).predict(x_test[:300])  # Compile and import.
    start = perf_counter()
    model = ImageKNN(name).fit(x_train, y_train)
    errors = 1 - score_table(model.kneighbors(x_test, MOST_K), y_train, y_test, rule)
    seconds = perf_counter() - start
    held_out = model.held_out_neighbors(VALIDATION_ROWS)
    validation = 1 - score_table(held_out, y_train, y_train[VALIDATION_ROWS], rule)[-1]
    published = "" if method.published_error is None else f"{method.published_error:.2f}%"
    return (
        f"| `{name}` | {method.k} | {validation:.2%} | **{errors[method.k - 1]:.2%}** "
        f"| {errors.min():.2%} to {errors.max():.2%} | {published} "
        f"| {seconds:.1f} | {seconds / baseline:.2f} |"
    )


def main() -> None:
    """Print the table in Markdown."""
    parser = argparse.ArgumentParser(description="Measure the ladder of image distances.")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    names = parser.parse_args().methods
    error, baseline = scikit_learn()
    print(f"Fit on 60,000 images and predict 10,000. Cores: {cores()}.\n")
    print(
        f"| Method | k | Validation error | Test error | Test, k = 1 to {MOST_K} | Published "
        "| Seconds | × scikit-learn |"
    )
    print("| --- " * 8 + "|")
    print(f"| scikit-learn, pixels | 1 | | {error:.2%} | | | {baseline:.1f} | 1.00 |")
    for name in names:
        print(rung(name, baseline), flush=True)


if __name__ == "__main__":
    main()
