"""Noise features: useless columns drown the useful ones."""

from functools import partial

import numpy as np

from knn_core.arrays import Floats
from knn_core.lessons.dimensions import NOISE_FEATURES, NOISE_TRAINING_POINTS, accuracy_under_noise
from knn_explorer.images.answer import answer_is_hidden
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.ui import controls
from knn_explorer.ui.components.chart import Axis, Cursor, Series, chart
from knn_explorer.ui.components.verdict import Said, statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.ui.percent import percent
from knn_explorer.views.dimensions.settings import EXTRA, K


def show() -> None:
    with controls.bar():
        extra, k = int(controls.scale(EXTRA)), controls.slider(K)
    measure = partial(accuracy_under_noise, K.high)
    accuracy = jobs.shared("dimensions", "noise", "Measuring", measure, needs=50 * MB)
    if accuracy is None:
        return
    picture, answer = picture_and_answer()
    with picture:
        _show_curve(accuracy[:, k - 1], extra)
    if answer_is_hidden():
        return
    with answer:
        said = {each: _finding(accuracy[:, each - 1], extra) for each in controls.reachable(K)}
        statement("verdict", said[k].text, said[k].note, ahead=(K.key, said))
        try_this("The useful features are all still there. Why can kNN not ignore the rest?")


def _finding(accuracy: Floats, extra: int) -> Said:
    sentence = f"With two useful features, kNN gets {percent(accuracy[0])} right."
    if extra:
        added = "one useless feature" if extra == 1 else f"{extra} useless ones"
        sentence += f" Add {added}, and it gets {percent(accuracy[NOISE_FEATURES.index(extra)])}."
    return Said(
        sentence,
        f"Two moons, {NOISE_TRAINING_POINTS} training points. Each added feature is random, with "
        "the same spread as the useful ones.",
    )


def _show_curve(accuracy: Floats, extra: int) -> None:
    places = np.arange(len(NOISE_FEATURES))
    curves = [Series("A coin toss", places, np.full(len(places), 0.5), NEUTRAL, "dash")]
    if not answer_is_hidden():
        curves.insert(0, Series("kNN", places, accuracy, COLORS[0], dots=True))
    ticks = [(place, str(count)) for place, count in enumerate(NOISE_FEATURES)]
    chart(
        "noise",
        curves,
        Axis("Noise features added", ticks=ticks),
        Axis("Test accuracy", percent=True, low=0.45, high=1),
        alt="Test accuracy against the number of noise features",
        height=27,
        phone_height=15,
        cursor=Cursor(EXTRA.key, str(extra), {count: place for place, count in ticks}, reads=False),
    )
