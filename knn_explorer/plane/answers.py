"""One query's vote at every k of the slider, and how the plane and the verdict show it."""

from collections.abc import Mapping
from dataclasses import dataclass

from knn_core.arrays import Floats
from knn_core.every_k import explain_votes
from knn_core.explanation import Explanation
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.plane.geometry import ball
from knn_core.plane.index import rank_all
from knn_core.plane.scene import Scene
from knn_core.voting import VoteRule
from knn_explorer.plane.settings import METRIC, VOTE, K
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import Overlay, Reach
from knn_explorer.ui.components.verdict import EveryK, Scores, verdict


@dataclass(frozen=True)
class Answers:
    """What one search gives. `by_k` holds `k`, and each k that a drag can come to."""

    scene: Scene
    query: Floats
    metric: Metric
    rule: VoteRule
    k: int
    ranked: Neighbors
    by_k: dict[int, Explanation]

    @property
    def overlay(self) -> Overlay:
        """All the points in order, and the ball through the last. `reach` says how much shows."""
        outline = ball(self.query, self.ranked.distances[0, -1], self.metric, self.scene.bounds)
        return Overlay(self.query, self.ranked.indices[0], outline=outline)

    @property
    def reach(self) -> tuple[int, dict[int, Reach]]:
        """How much of `overlay` shows at each k."""
        distances = self.ranked.distances[0]
        radii = {k: float(distances[k - 1]) for k in self.by_k}
        if self.metric.name == "cosine":  # Its ball is a wedge, which opens rather than grows.
            return self.k, {
                k: Reach(k, outline=ball(self.query, radius, self.metric, self.scene.bounds))
                for k, radius in radii.items()
            }
        farthest = float(distances[-1]) or 1
        return self.k, {k: Reach(k, radius / farthest) for k, radius in radii.items()}

    def show_verdict(
        self,
        notes: Mapping[int, str] | None = None,
        scores: Mapping[int, Scores] | None = None,
        table: bool = True,
        also_ahead: EveryK | None = None,
    ) -> None:
        """Draw the verdict, with the notes and the scores of any k that has some."""
        all_notes = dict.fromkeys(self.by_k, "") | dict(notes or {})
        scores = scores or {}
        verdict(
            "verdict",
            self.by_k[self.k],
            self.scene.classes,
            ties=self.rule.ties,
            note=all_notes[self.k],
            table=table,
            points=self.scene.points,
            scores=scores.get(self.k, ()),
            ahead=EveryK(self.by_k, all_notes, scores),
            also_ahead=also_ahead,
        )


def ask(scene: Scene, query: Floats, has_moved: bool = False) -> Answers:
    """Search once, under this user's model.

    A marker that `has_moved` will likely move again, so the other values of k wait for k's turn.
    """
    metric, rule, k = METRIC.value, VOTE.value, min(K.value, len(scene))
    ks = [k] if has_moved else controls.reachable(K, len(scene))
    ranked = rank_all(scene.points, query, metric)
    by_k = explain_votes(ranked, ks, scene.labels, scene.names, rule)
    return Answers(scene, query, metric, rule, k, ranked, by_k)
