"""The numbers in the course's answers. Each function computes them from a stop's link."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from knn_core import KNNClassifier
from knn_core.curves import FOLDS
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import distort
from knn_core.lessons import dimensions
from knn_core.lessons.linear import linear_model
from knn_core.lessons.scaling import rescale
from knn_core.lessons.variance import wobble
from knn_core.metrics import EUCLIDEAN
from knn_core.plane.errors import scene_curves, scene_errors
from knn_core.plane.scene import Recipe, Scene, make_scene
from knn_core.voting import MAJORITY, VoteRule
from knn_explorer.course.stop import Stop
from knn_explorer.plane.settings import CLASSES, DATA, NOISE, QUERY, SEED, SIZE, VOTE, K
from knn_explorer.server.memory import MB
from knn_explorer.state.pages import Params
from knn_explorer.state.settings import Setting

T = TypeVar("T")
Facts = dict[str, Any]


def of(stop: Stop) -> Facts:
    """Return the numbers of a stop's revealed view."""
    return _FUNCTIONS[stop.facts](stop.view(is_revealed=True).params) if stop.facts else {}


def needs(stop: Stop) -> int:
    """Return about how many bytes that takes."""
    return 90 * MB if stop.facts in ("mnist", "shift") else 30 * MB


def _read(setting: Setting[T], params: Params) -> T:
    return setting.parse(params[setting.key]) if setting.key in params else setting.default


def _scene(params: Params) -> Scene:
    size, classes, seed = (_read(setting, params) for setting in (SIZE, CLASSES, SEED))
    return make_scene(Recipe(_read(DATA, params), size, _read(NOISE, params), classes, seed))


def _vote(params: Params) -> Facts:
    k, rule = _read(K, params), VoteRule(_read(VOTE.weights, params))
    answer = _scene(params).explain(np.array(_read(QUERY, params)), k, rule=rule)
    return {
        "k": k,
        "prediction": answer.prediction,
        "votes": int((answer.labels == answer.prediction).sum()),
        "nearest": answer.labels[0],
        "labels": answer.labels.tolist(),
        "distances": answer.distances.tolist(),
        "weights": (1 / answer.distances).tolist(),
    }


def _units(params: Params) -> Facts:
    k, query = _read(K, params), np.array(_read(QUERY, params))

    def neighbors(stretch: float, standardize: bool) -> set[int]:
        rescaled = rescale(_scene(params), stretch, standardize)
        return set(rescaled.scene.explain(rescaled.place(query), k).neighbors.tolist())

    before, stretch = neighbors(1, False), float(params["stretch"])
    return {
        "k": k,
        "kept": len(before & neighbors(stretch, False)),
        "kept_if_standardized": len(before & neighbors(stretch, True)),
    }


def _errors(params: Params) -> Facts:
    scene, k = _scene(params), _read(K, params)
    errors = scene_errors(scene, EUCLIDEAN, MAJORITY, len(scene))
    if errors.test is None:
        raise ValueError("This scene has no test points.")
    best_k = scene_curves(scene, EUCLIDEAN, MAJORITY).validation.best_k
    return {
        "training": errors.training[k - 1],
        "test": errors.test[k - 1],
        "best_k": best_k,
        "test_at_best": errors.test[best_k - 1],
        "folds": FOLDS,
    }


def _linear(params: Params) -> Facts:
    return {**_errors(params), "line": linear_model(_scene(params)).error}


def _variance(params: Params) -> Facts:
    return {
        side: wobble(_scene(params), int(params[side]), EUCLIDEAN, MAJORITY).disagreement
        for side in ("small", "large")
    }


def _on_pixels(params: Params) -> KNNClassifier:
    images, labels = shared_mnist()[0]
    return KNNClassifier(int(params["k"])).fit(images.reshape(len(images), -1), labels)


def _mnist(params: Params) -> Facts:
    images, truth = shared_mnist()[1]
    is_right = _on_pixels(params).predict(images.reshape(len(images), -1)) == truth
    return {"correct": int(is_right.sum()), "tests": len(truth), "accuracy": is_right.mean()}


def _shift(params: Params) -> Facts:
    (images, truth), row = shared_mnist()[1], int(params["index"])
    shifted = distort(images[row], row, shift=float(params["shift"]))
    return {"truth": truth[row], "prediction": _on_pixels(params).predict([shifted.ravel()])[0]}


def _contrast(params: Params) -> Facts:
    return {
        "ratio": dimensions.uniform_contrast(int(params["d"])).ratio,
        "ratio_in_two": dimensions.uniform_contrast(2).ratio,
    }


def _noise(params: Params) -> Facts:
    accuracy = dimensions.accuracy_under_noise(int(params["k"]))[:, -1]
    added = dimensions.NOISE_FEATURES.index(int(params["extra"]))
    return {"clean": accuracy[0], "noisy": accuracy[added]}


_FUNCTIONS: dict[str, Callable[[Params], Facts]] = {
    "vote": _vote,
    "units": _units,
    "errors": _errors,
    "linear": _linear,
    "variance": _variance,
    "mnist": _mnist,
    "shift": _shift,
    "contrast": _contrast,
    "noise": _noise,
}
