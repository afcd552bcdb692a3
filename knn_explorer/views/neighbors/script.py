"""The script behind "Show the code"."""

from knn_explorer.plane import scenes
from knn_explorer.plane.script import scene_script
from knn_explorer.plane.settings import METRIC, VOTE, K


def neighbors_script() -> str:
    """Return the script for the vote on the plane."""
    scene = scenes.current_scene()
    values = {
        "K": min(K.value, len(scene)),
        "QUERY": scenes.current_query(scene).tolist(),
        "NAMES": list(scene.classes),
        "LABELS": scene.labels.tolist(),
        "POINTS": scene.points.tolist(),
    }
    body = """
        points, labels = np.array(POINTS), np.array(LABELS)
        distances, rows = nearest_first(QUERY, points)
        print("Neighbors:", rows[:K].tolist())
        print("Distances:", distances[:K].round(4).tolist())
        print("Prediction:", NAMES[predict_at_every_k(QUERY, points, labels)[K - 1]])
    """
    return scene_script("The vote at one point.", METRIC.value, VOTE.value, values, body)
