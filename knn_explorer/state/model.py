"""The settings of a kNN model, for each page that has one of its own."""

from knn_core.metrics import Metric, get_metric
from knn_core.voting import VoteRule
from knn_explorer.state.settings import Choice, Number

METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")
_WEIGHTS = {"uniform": "Uniform", "distance": "By distance"}
_TIE_RULES = {
    "lowest": "Lowest label",
    "nearest": "Nearest neighbor",
    "shrink": "Shrink k",
    "random": "Seeded random",
}


def k_setting(owner: str, highest: int, default: int = 5) -> Number[int]:
    """Return a page's number of neighbors."""
    return Number(owner, "k", "k (neighbors)", default, 1, highest)


class MetricSettings:
    """A page's metric, with Minkowski's power."""

    def __init__(self, owner: str) -> None:
        titles = {name: name.title() for name in METRICS}
        self.name = Choice(owner, "metric", "Metric", "euclidean", titles)
        self.power = Number(owner, "p", "Minkowski p", 3.0, 0.5, 8.0, 0.25)
        self.all = (self.name, self.power)

    @property
    def value(self) -> Metric:
        """This user's metric."""
        if self.name.value == "minkowski":
            return get_metric("minkowski", self.power.value)
        return get_metric(self.name.value)


class VoteSettings:
    """A page's weights, tie rule and seed."""

    def __init__(self, owner: str) -> None:
        self.weights = Choice(owner, "weights", "Weights", "uniform", _WEIGHTS)
        self.ties = Choice(owner, "ties", "Tie rule", "lowest", _TIE_RULES)
        self.seed = Number(owner, "seed", "Seed", 0, 0, 999_999)
        self.all = (self.weights, self.ties, self.seed)

    @property
    def value(self) -> VoteRule:
        """This user's rule for the vote."""
        return VoteRule(self.weights.value, self.ties.value, self.seed.value)
