"""The script behind "Show the code"."""

from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    METRIC,
    VOTE,
    K,
)
from knn_explorer.ui.show_code import script


def neighbors_script() -> str:
    """Return the script for the vote on the plane."""
    scene = scenes.current_scene()
    values = {
        "OPTIONS": {"n_neighbors": min(K.value, len(scene)), **_metric(), **_vote()},
        "QUERY": scenes.current_query(scene).tolist(),
        "NAMES": list(scene.classes),
        "LABELS": scene.labels.tolist(),
        "POINTS": scene.points.tolist(),
    }
    body = """
        answer = KNNClassifier(**OPTIONS).fit(POINTS, LABELS).explain(QUERY)
        print("Neighbors:", answer.neighbors)
        print("Distances:", answer.distances)
        print("Prediction:", NAMES[answer.prediction])
    """
    return script("The vote at one point.", "from knn_core import KNNClassifier", values, body)


def _metric() -> dict[str, object]:
    return {
        "metric": METRIC.name.value,
        **({"p": METRIC.power.value} if METRIC.name.value == "minkowski" else {}),
    }


def _vote() -> dict[str, object]:
    return {"weights": VOTE.weights.value, "ties": VOTE.ties.value, "random_state": VOTE.seed.value}
