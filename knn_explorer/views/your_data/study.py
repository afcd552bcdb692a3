"""The slow steps from a plan to a score and a model. Each returns None until it is ready."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

from knn_core.arrays import Progress
from knn_core.tables import measures
from knn_core.tables.dataset import Dataset, prepare
from knn_core.tables.model import Model
from knn_core.tables.proposal import Proposal, propose_for
from knn_core.tables.queries import with_test_file
from knn_core.tables.reading.table import Table
from knn_core.tables.rivals import assess_rivals
from knn_core.tables.scoring import Result, assess, baseline
from knn_core.tables.splits import EndRows, Split, split_rows, tie_order
from knn_explorer.server import jobs, users
from knn_explorer.server.memory import MB
from knn_explorer.views.your_data import second_file, settings
from knn_explorer.views.your_data.plan import Plan, target_of
from knn_explorer.views.your_data.second_file import Second
from knn_explorer.views.your_data.source import Source

T = TypeVar("T")

_SLOT = "table "
# A search holds the encoded rows, their points and an index, and the neighbors of the scored rows.
_SEARCH_BYTES_A_CELL, _SEARCH_BYTES_A_ROW = 20, 350
_MOST_SCORED = 30_000  # About the most rows that `SEARCH_BUDGET` lets one step score.
_LIGHT_WORK = 8 * MB


@dataclass(frozen=True, eq=False)
class Trial:
    """A dataset that is split for testing. Its table ends with the rows of `second`, if any."""

    dataset: Dataset
    split: Split
    second: Second | None
    guess: Result
    proposed_measure: str


@dataclass(frozen=True, eq=False)
class Study:
    """A plan, carried out. `result` is judged by this user's weights, score and threshold."""

    source: Source
    plan: Plan
    trial: Trial
    result: Result

    @property
    def key(self) -> Hashable:
        """Tells this study's search from any other."""
        return self.plan, self.trial.second and self.trial.second.key

    def judged(self, other: Result) -> Result:
        """Return another model's result by the same score and threshold."""
        return other.judged_by(self.result.measure, self.result.threshold)


def compute(
    source: Source,
    slot: str,
    key: Hashable,
    label: str,
    work: Callable[[Progress], T],
    needs: int = _LIGHT_WORK,
    private: bool = False,
) -> T | None:
    """Do work once: for the whole class on a sample, and for this user alone on an upload."""
    run = jobs.shared if source.sample and not private else jobs.private
    return run(_SLOT + slot, key, label, work, needs=needs)


def forget_work() -> None:
    """Drop all that was computed from this user's uploads, which would keep those in memory."""
    for slot in [slot for slot in users.current().slots if slot.startswith(_SLOT)]:
        jobs.forget(slot)


def forget_model() -> None:
    """Drop this user's model, which is as large as its table and quick to build again."""
    jobs.forget(_SLOT + "model")
    jobs.forget(_SLOT + "predictions")


def search_bytes(dataset: Dataset) -> int:
    """Return the most memory that searching a dataset takes."""
    rows = len(dataset.rows)
    neighbors = min(rows, _MOST_SCORED) * _SEARCH_BYTES_A_ROW
    return _LIGHT_WORK + rows * dataset.width * _SEARCH_BYTES_A_CELL + neighbors


def proposal_of(source: Source) -> Proposal | None:
    """Return what the page proposes for the chosen target."""
    target = target_of(source)
    return compute(
        source,
        "proposal",
        (source.key, target),
        "Looking at the columns",
        lambda _: propose_for(source.table.frame, source.columns, target),
    )


def dataset_of(source: Source, plan: Plan) -> Dataset | None:
    """Return the table, ready for kNN."""
    return compute(
        source,
        "dataset",
        plan.question,
        "Preparing the columns",
        lambda _: _prepare(source.table, plan),
    )


def study_of(source: Source, plan: Plan, dataset: Dataset, second: Second | None) -> Study | None:
    """Choose k by cross-validation, and score the test rows. A `second` file holds those."""
    trial = compute(
        source,
        "split",
        (plan.question, plan.testing, second and second.key),
        "Splitting the rows",
        lambda _: _trial(dataset, plan, second),
        search_bytes(dataset) if second else _LIGHT_WORK,
        private=second is not None,
    )
    return scored(source, plan, trial) if trial else None


def asked_again(source: Source, plan: Plan) -> tuple[Dataset | None, Study | None]:
    """Return the page's dataset and study inside a fragment, whose arguments would pin them."""
    dataset = dataset_of(source, plan)
    if dataset is None or dataset.target is None:
        return dataset, None
    second = second_file.current() if plan.testing.test is None else None
    return dataset, study_of(source, plan, dataset, second)


def scored(source: Source, plan: Plan, trial: Trial) -> Study | None:
    """Score a split table. Each scaling is kept, so that going back to one is instant."""
    results = compute(
        source,
        f"score {plan.scaling}",
        (plan, trial.second and trial.second.key),
        "Cross-validating",
        lambda progress: assess(trial.dataset, trial.split, plan.scaling, plan.metric, progress),
        search_bytes(trial.dataset),
        private=trial.second is not None,
    )
    if results is None:
        return None
    measure = settings.MEASURES[measure_key(trial)]
    two_classes = len(trial.dataset.classes) == 2
    threshold = int(settings.THRESHOLD.value) if two_classes else measures.MAJORITY
    return Study(source, plan, trial, results[settings.WEIGHTS.value].judged_by(measure, threshold))


def measure_keys(dataset: Dataset) -> list[str]:
    """Return the options of `MEASURE` that fit a dataset."""
    fitting = measures.AMOUNT_MEASURES if dataset.regression else measures.CLASS_MEASURES
    return [key for key, measure in settings.MEASURES.items() if measure in fitting]


def measure_key(trial: Trial) -> str:
    """Return the option of `MEASURE` that is in force."""
    chosen = settings.MEASURE.value
    return chosen if chosen in measure_keys(trial.dataset) else trial.proposed_measure


def rivals_of(study: Study) -> dict[str, Result] | None:
    """Return how a linear model and a tree do on the same rows."""
    trial, plan = study.trial, study.plan
    results = compute(
        study.source,
        "rivals",
        (plan.question, plan.testing, trial.second and trial.second.key),
        "Fitting a linear model and a tree",
        lambda progress: assess_rivals(trial.dataset, trial.split, progress),
        min(search_bytes(trial.dataset), 64 * MB),  # They learn from a bounded sample.
        private=trial.second is not None,
    )
    return results and {name: study.judged(result) for name, result in results.items()}


def model_key(plan: Plan) -> Hashable:
    """Return the part of a plan that `whole_model` depends on."""
    return plan.question, plan.scaling, plan.metric, plan.testing.tie_seed


def whole_model(source: Source, plan: Plan, dataset: Dataset) -> Model | None:
    """Return the model in which every row with a target is a neighbor."""

    def build(progress: Progress) -> Model:
        order = tie_order(len(dataset.rows), plan.testing.tie_seed)
        model = Model(dataset, plan.scaling, plan.metric, order)
        model.index.prepare(progress)  # So that no drag has to wait for it.
        return model

    return compute(
        source,
        "model",
        model_key(plan),
        "Placing the rows",
        build,
        search_bytes(dataset),
    )


def training_model(study: Study) -> Model | None:
    """Return the model that the test rows were scored with."""
    plan, trial = study.plan, study.trial
    return compute(
        study.source,
        "model",
        ("training", study.key),
        "Placing the rows",
        lambda _: Model(trial.dataset, plan.scaling, plan.metric, trial.split.train),
        search_bytes(trial.dataset),
        private=trial.second is not None,
    )


def _prepare(table: Table, plan: Plan) -> Dataset:
    asked = plan.question
    return prepare(table, asked.target, asked.features, asked.regression, asked.positive)


def _trial(dataset: Dataset, plan: Plan, second: Second | None) -> Trial:
    testing, test = plan.testing, plan.testing.test
    if second:
        positive = dataset.class_names[dataset.positive] if len(dataset.classes) == 2 else None
        features = plan.question.features
        both = with_test_file(dataset, second.rows)
        dataset = prepare(both, dataset.target, features, dataset.regression, positive)
        test = EndRows(len(second.rows.row_numbers))
    split = split_rows(
        dataset, testing.seed, test=test, folds=testing.folds, shuffle_ties=testing.shuffle_ties
    )
    measure = measures.propose_measure(dataset.y[split.train], dataset.regression)
    key = next(key for key, name in settings.MEASURES.items() if name == measure)
    return Trial(dataset, split, second, baseline(dataset, split), key)
