"""The curves behind the chart, for the 2D scene or an image set. Each is made once for all."""

from functools import partial

from knn_core.curves import Curves
from knn_core.evaluation import Validation
from knn_core.metrics import Metric, get_metric
from knn_core.plane.errors import cross_validate, scene_curves
from knn_core.voting import VoteRule
from knn_explorer.images import image_sets
from knn_explorer.images.image_sets import Setup
from knn_explorer.images.settings import PIXEL_METRICS
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import METRIC, SEED, VOTE
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.state.model import METRICS
from knn_explorer.views.choose_k.settings import SETUP

_NEEDS = 26 * MB  # A scene is scored a block at a time, so this does not grow with n or k.


def curves(on_plane: bool) -> Curves | None:
    """Return the curves under this user's model, or `None` while they are made."""
    if not on_plane:
        return _image_curves(SETUP.value, VOTE.value)
    key = scenes.current_scene(), METRIC.value, VOTE.value
    return jobs.shared("curves", key, "Cross-validating", partial(scene_curves, *key), needs=_NEEDS)


def comparison(on_plane: bool) -> dict[str, Validation] | None:
    """Cross-validate each metric under both weights. Return `None` until all are done."""
    distances: dict[str, Metric | Setup]
    if on_plane:
        distances = {name.title(): get_metric(name, METRIC.power.value) for name in METRICS}
    else:
        pixels = [Setup(SETUP.images.value, "pixels", metric) for metric in PIXEL_METRICS]
        distances = {each.title: each for each in (*pixels, SETUP.value)}
    runs = {
        f"{title}, {label.lower()}": (distance, VoteRule(weights, VOTE.ties.value, SEED.value))
        for title, distance in distances.items()
        for weights, label in VOTE.weights.options.items()
    }
    found = jobs.in_turn(runs, lambda name: _validation(name, *runs[name]))
    return found if len(found) == len(runs) else None


def _validation(name: str, distance: Metric | Setup, rule: VoteRule) -> Validation | None:
    if isinstance(distance, Setup):
        found = _image_curves(distance, rule)
        return found and found.validation
    key = scenes.current_scene(), distance, rule
    work = partial(cross_validate, *key)
    return jobs.shared("validation", key, f"Cross-validating: {name}", work, needs=_NEEDS)


def _image_curves(setup: Setup, rule: VoteRule) -> Curves | None:
    known: Curves | None = jobs.finished("curves", (setup, rule))
    if known is not None:
        return known
    data = image_sets.images_of(setup)
    trials = data and image_sets.trials_of(setup, data)
    if trials is None:
        return None
    return jobs.shared(
        "curves", (setup, rule), "Voting", lambda _: trials.curves(rule), needs=_NEEDS
    )
