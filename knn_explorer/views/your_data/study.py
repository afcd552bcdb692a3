"""The slow steps from a plan to a score and a model. Each returns None until it is ready."""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from knn_core.arrays import Progress
from knn_core.tables.dataset import Dataset, prepare
from knn_core.tables.model import Model
from knn_core.tables.scoring import Result, Split, assess, split_rows
from knn_explorer.server import jobs
from knn_explorer.views.your_data.choices import WEIGHTS, Plan

T = TypeVar("T")


class Study(NamedTuple):
    """A plan, carried out."""

    plan: Plan
    dataset: Dataset
    split: Split
    result: Result


def identity(plan: Plan) -> Hashable:
    """Return a key for a plan that does not keep its table in memory."""
    return plan.source.key, *plan[1:]


def compute(
    plan: Plan, slot: str, key: Hashable, label: str, work: Callable[[Progress], T]
) -> T | None:
    """Do work once: for the whole class on a sample, and for this user alone on an upload."""
    run = jobs.shared if plan.source.public else jobs.private
    return run(f"table {slot}", key, label, work)


def study_of(plan: Plan) -> Study | None:
    """Prepare the table, choose k by cross-validation and score the test rows."""
    question = plan.source.key, plan.target, plan.features, plan.regression, plan.seed

    def set_up(_: Progress) -> tuple[Dataset, Split]:
        dataset = prepare(plan.source.table, plan.target, plan.features, plan.regression)
        return dataset, split_rows(dataset, plan.seed)

    prepared = compute(plan, "dataset", question, "Preparing the columns", set_up)
    return prepared and scored(plan, *prepared)


def scored(plan: Plan, dataset: Dataset, split: Split) -> Study | None:
    """Score a prepared table. Each scaling is kept, so that going back to one is instant."""
    results = compute(
        plan,
        f"score {plan.scaling}",
        identity(plan),
        "Cross-validating",
        lambda progress: assess(dataset, split, plan.scaling, plan.metric, progress),
    )
    return Study(plan, dataset, split, results[WEIGHTS.value]) if results else None


def model_of(study: Study, training_only: bool = False) -> Model | None:
    """Return the model of every row with a target, or of the training rows."""
    plan, among = study.plan, study.split.train if training_only else slice(None)

    def build(_: Progress) -> Model:
        model = Model(study.dataset, plan.scaling, plan.metric, among)
        model.index.search(model.space.points[:1], 1)  # The first search sets the index up.
        return model

    return compute(
        plan,
        "model",
        (identity(plan), training_only),
        "Placing the rows",
        build,
    )
