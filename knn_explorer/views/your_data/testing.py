"""The controls for how a model is tested: its test rows, its folds and its score."""

from knn_core.tables.dataset import Dataset
from knn_core.tables.labels import as_label
from knn_core.tables.notes import short_names
from knn_core.tables.splits import ByValue, EndRows, RandomShare
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.views.your_data import plan, second_file, settings, widgets
from knn_explorer.views.your_data.source import Source
from knn_explorer.views.your_data.study import Study, measure_keys

_VALUE_LETTERS = 24


def test_row_controls(source: Source) -> None:
    """Draw the choice of test rows."""
    if settings.TEST.key in hidden():
        return
    titles, names = dict(settings.TEST.options), plan.split_columns(source)
    if not names:
        del titles["value"]
    with controls.bar():
        controls.select(settings.TEST, titles, width=200)
        test = plan.holdout_of(source)
        if isinstance(test, RandomShare):
            controls.number(settings.TEST_PERCENT)
        elif isinstance(test, EndRows):
            count = widgets.proposed(settings.TEST_COUNT, plan.proposed_count(source))
            controls.number(count)
        elif isinstance(test, ByValue):
            _value_controls(source, test, names)
    if test is None:
        second_file.controls("A file with the same features and the target")


def score_controls(source: Source, dataset: Dataset, study: Study | None) -> None:
    """Draw the choice of folds, of the score that chooses k, and of the class to look for."""
    with controls.bar():
        if study:
            titles = {key: settings.MEASURE.options[key] for key in measure_keys(dataset)}
            measure = widgets.proposed(settings.MEASURE, study.trial.proposed_measure)
            controls.select(measure, titles, width=230 if dataset.regression else 200)
        controls.number(settings.FOLD_COUNT)
        if len(dataset.classes) == 2:
            names = short_names(dataset.class_names, _VALUE_LETTERS)
            titles = {source.token(name): title for name, title in names.items()}
            widgets.token_select(settings.POSITIVE, titles, list(titles)[dataset.positive], "")


def _value_controls(source: Source, test: ByValue, names: list[str]) -> None:
    column = source.token(test.column)
    widgets.token_select(settings.TEST_COLUMN, source.options(names), column, "")
    values = {
        token: as_label(value) for token, value in plan.values_of(source, test.column).items()
    }
    widgets.token_select(settings.TEST_VALUE, values, source.token(as_label(test.value)), "", 130)
    if source.columns[test.column].numeric:
        controls.toggle(settings.TEST_OR_MORE)
