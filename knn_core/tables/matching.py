"""Puts a second file into the first table's terms: its columns, units and spellings."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Floats
from knn_core.tables.dataset import Dataset
from knn_core.tables.labels import MISSING, label_key, tidy
from knn_core.tables.notes import Note, TableError, quote, some
from knn_core.tables.reading.numbers import Numbers, Style, read_numbers, usual_mark
from knn_core.tables.reading.second_file import SecondFile, name_key

_TRUTHS = {"false": "0", "true": "1"}


def in_first_terms(
    dataset: Dataset, second: SecondFile, with_target: bool = False
) -> tuple[pd.DataFrame, list[Note]]:
    """Return the features of every row, and perhaps the target, as the first table holds them."""
    first = dataset.table.frame
    wanted = [feature.name for feature in dataset.features]
    if with_target and dataset.target is not None:
        wanted.append(dataset.target)
    notes: list[Note] = []
    find = _by_name if second.named else _by_position
    written = {
        name: pc.if_else(second.totals, "", second.columns[there])
        for name, there in find(dataset, second, wanted, notes).items()
    }
    numbers = {
        name: column
        for name, cells in written.items()
        if pd.api.types.is_numeric_dtype(first[name])
        and (column := read_numbers(_truths_as_digits(cells), name, second.row_numbers, True))
    }
    in_file = set().union(*(column.marks for column in numbers.values()))
    columns = {}
    for name, cells in written.items():
        if column := numbers.get(name):
            values = column.settle(_decimal_mark(dataset, second, column, in_file))
            columns[name] = _in_first_unit(dataset, second, column, values.astype(np.float64))
            notes += column.notes
        else:
            columns[name] = _as_categories(first[name], cells, name == dataset.target, notes)
    return pd.DataFrame(columns, copy=False), notes


def _by_name(
    dataset: Dataset, second: SecondFile, wanted: list[str], _: list[Note]
) -> dict[str, str]:
    spellings: dict[str, list[str]] = {}
    for name in second.columns:
        if name not in dataset.table.frame.columns:
            spellings.setdefault(name_key(name), []).append(name)
    found = {
        name: [name] if name in second.columns else spellings.get(name_key(name), [])
        for name in wanted
    }
    if absent := [quote(name) for name, matches in found.items() if len(matches) != 1]:
        needed = "each feature and the target" if dataset.target in wanted else "each feature"
        raise TableError(f"The second file needs a column for {needed}, and lacks {some(absent)}.")
    return {name: matches[0] for name, matches in found.items()}


def _by_position(
    dataset: Dataset, second: SecondFile, wanted: list[str], notes: list[Note]
) -> dict[str, str]:
    """Match a file with no names to all columns, all but the target, or only those wanted."""
    known, there = list(dataset.table.frame.columns), list(second.columns)
    without_target = [name for name in known if name != dataset.target]
    for names in (known, without_target, [name for name in known if name in wanted]):
        if len(names) == len(there) and set(wanted) <= set(names):
            notes.append(Note(f"Took the columns in order as {some(list(map(quote, names)))}."))
            return {name: there[names.index(name)] for name in wanted}
    raise TableError(
        f"The second file has no column names, and its {len(there)} columns do not match the "
        f"first table’s {len(known)}. Add a row of names."
    )


def _decimal_mark(
    dataset: Dataset, second: SecondFile, column: Numbers, in_file: set[str]
) -> str | None:
    """Decide what 3.200 is: by the option, what the second file proves, or the first's way."""
    if mark := second.form.decimal or column.proven_mark(in_file):
        return mark
    first = dataset.table
    inherited = first.styles.get(column.name, Style()).decimal
    if inherited and first.form.separator == second.form.separator:
        return inherited
    # The files are of different kinds, so the first one's values have to tell.
    known = dataset.known_values(column.name)
    misses = {mark: _count_outside(column.read_with(mark), known) for mark in ".,"}
    if misses["."] != misses[","]:
        return min(misses, key=misses.__getitem__)
    return usual_mark(column, second.form.separator)


def _in_first_unit(dataset: Dataset, second: SecondFile, column: Numbers, values: Floats) -> Floats:
    """Refuse another unit, and match percentages with the fractions that a workbook stores."""
    unit = dataset.table.styles.get(column.name, Style()).unit
    if unit.casefold() == column.unit.casefold():
        return values
    if unit and column.unit:
        raise TableError(
            f"Column {quote(column.name)} is in {quote(unit)} in the first table, but in "
            f"{quote(column.unit)} in the second file. Write both in one unit."
        )
    known = dataset.known_values(column.name)
    if "%" not in (unit, column.unit) or not len(known) or np.isnan(values).all():
        return values
    if column.unit == "%":
        converted, example = values / 100, "5% as 0.05"
        expected = np.median(np.abs(known)) <= 1
    else:
        converted, example = (values * 100).round(9), "0.05 as 5%"
        expected = bool(second.sheets) or np.nanmax(np.abs(values)) < 1 < np.median(np.abs(known))
    gain = _count_outside(values, known) - _count_outside(converted, known)
    if gain < 0 or (gain == 0 and not expected):
        return values
    column.notes.append(Note(f"Read {example}, as the first table has it.", column.name))
    return converted


def _count_outside(values: Floats, known: Floats) -> int:
    """Count the values that are not of the size of the known ones, give or take a factor of 3."""
    sizes, known_sizes = np.abs(values[values != 0]), np.abs(known[known != 0])
    if not len(known_sizes):
        return 0
    return int(np.sum((sizes < known_sizes.min() / 3) | (sizes > known_sizes.max() * 3)))


def _as_categories(
    known: pd.Series, cells: pa.Array, is_target: bool, notes: list[Note]
) -> pd.Series:
    """Spell each cell as the first table does. A new class stays, and a new category is missing."""
    exactly = set(known.dropna().unique())
    loosely = {_category_key(label): label for label in sorted(exactly)}
    encoded = pc.dictionary_encode(cells)
    labels: list[str | float] = []
    unknown = []
    for text in map(tidy, encoded.dictionary.to_pylist()):
        match = text if text in exactly else loosely.get(_category_key(text))
        if match is None and text not in MISSING:
            unknown.append(text)
            match = loosely.setdefault(_category_key(text), text) if is_target else None
        labels.append(np.nan if match is None else match)
    if unknown:
        listed = some([quote(label) for label in unknown], 3)
        text = f"Took {listed} as missing: the first table has no such category."
        if is_target:
            text = f"The first table has no class {listed}, so those rows cannot be right."
        notes.append(Note(text, str(known.name), caution=True))
    return pd.Series(np.array(labels, dtype=object)[encoded.indices.to_numpy()])


def _category_key(text: str) -> str:
    """Treat 2.0 as 2 and TRUE as 1, since programs turn one into the other when they save."""
    key = label_key(text)
    if key.removesuffix(".0").isdecimal():
        return key.removesuffix(".0")
    return _TRUTHS.get(key, key)


def _truths_as_digits(cells: pa.Array) -> pa.Array:
    for word, digit in _TRUTHS.items():
        cells = pc.if_else(pc.equal(pc.ascii_lower(cells), word), digit, cells)
    return cells
