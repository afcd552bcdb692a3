"""What every script about images begins with. It needs only NumPy, scikit-learn and Keras.

The distances are copied from the source of `knn_core`, so a script cannot drift from its page.
"""

import ast
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from textwrap import dedent

from knn_core.images import METHODS
from knn_core.images.distances.encoder import WEIGHTS_FILE
from knn_core.voting import VoteRule
from knn_explorer.images.image_sets import Setup
from knn_explorer.ui.show_code import script

_KERAS_DATA_SETS = {"mnist": "mnist", "fashion": "fashion_mnist"}
_TIE_FUNCTIONS = {
    "lowest": "lowest_label",
    "nearest": "nearest_label",
    "shrink": "smaller_k",
    "random": "seeded_draw",
}
_DISTANCES = files("knn_core.images.distances")
# Where two of these files define one name, the later one counts.
_SOURCES = (
    files("knn_core") / "voting.py",
    *(
        _DISTANCES / f"{name}.py"
        for name in ("features", "deskewing", "tangent", "deformation", "encoder", "methods")
    ),
    files("knn_explorer.images") / "script_parts.py",
)
_GIVEN = {"WEIGHTS", "trained_weights"}  # The script has its own.
_STANDARD_IMPORTS = {
    "@cache": "from functools import cache",
    "BytesIO(": "from base64 import b64decode\nfrom io import BytesIO",
    "product(": "from itertools import product",
    "(NamedTuple)": "from typing import NamedTuple",
}


def image_script(
    purpose: str, setup: Setup, rule: VoteRule, values: Mapping[str, object], body: str
) -> str:
    """Return a script that loads an image set and then runs `body`, as `show_code.script` does.

    Besides `values` and `np`, the body may use:

    - `x_train`, `y_train`, `x_test` and `y_test`
    - `neighbors(images, k)`, which gives `(distances, rows)` by the method of `setup`
    - `leave_out(own_rows, distances, rows)`, which drops training images from their own neighbors
    - `vote(distances, rows)`, the label that one image's neighbors choose under `rule`
    """
    method = METHODS[setup.method]
    constants = {**values, "METRIC": setup.metric, "WEIGHTS": rule.weights}
    chosen = {
        "describe": method.describe.__name__ if method.describe else "np.asarray",
        "neighbors": "nearest_points",
        "break_tie": _TIE_FUNCTIONS[rule.ties],
    }
    if method.compare:
        constants["SHORTLIST"] = method.shortlist
        chosen |= {"compare": method.compare.__name__, "neighbors": "nearest_of_shortlist"}
    if rule.ties == "random":
        constants["SEED"] = rule.seed

    data_set = _KERAS_DATA_SETS[setup.images]
    lines = [f"{role} = {function}" for role, function in chosen.items()]
    lines.append(f"\n(x_train, y_train), (x_test, y_test) = {data_set}.load_data()")
    lines.append('search = NearestNeighbors(algorithm="brute", metric=METRIC)')
    lines.append("search.fit(as_points(x_train))")
    main = "\n".join([*lines, "", dedent(body).strip()])

    parts = ["Array = Floats = Pixels = np.ndarray", *_definitions_used_by(main)]
    if any("trained_weights(" in part for part in parts):
        parts.append(_trained_weights())
    code = "\n\n\n".join([*parts, main])
    standard = "\n".join(line for use, line in _STANDARD_IMPORTS.items() if use in code)
    imports = (
        f"{standard}\n\nimport numpy as np\nfrom keras.datasets import {data_set}\n"
        "from sklearn.neighbors import NearestNeighbors"
    )
    return script(purpose, imports, constants, code)


def _definitions_used_by(code: str) -> list[str]:
    """Return the source of each function, class and constant that `code` comes to use."""
    known = _definitions()
    used: set[str] = set()
    unread = [code]
    while unread:
        names = {
            node.id for node in ast.walk(ast.parse(unread.pop())) if isinstance(node, ast.Name)
        }
        for name in (names & known.keys()) - used - _GIVEN:
            used.add(name)
            unread.append(known[name])
    return list(dict.fromkeys(source for name, source in known.items() if name in used))


@cache
def _definitions() -> dict[str, str]:
    """Return the source of all that `_SOURCES` define, by name and without its imports."""
    known: dict[str, str] = {}
    for file in _SOURCES:
        source = file.read_text("utf-8")
        lines = source.splitlines()
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                names = [statement.name]
                first = min(node.lineno for node in (statement, *statement.decorator_list))
            elif isinstance(statement, ast.Assign):
                targets = ast.walk(statement.targets[0])
                names = [node.id for node in targets if isinstance(node, ast.Name)]
                first = statement.lineno
            else:
                continue
            numbers = set(range(first, (statement.end_lineno or first) + 1))
            for node in ast.walk(statement):
                if isinstance(node, ast.ImportFrom):
                    numbers -= set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
            known |= dict.fromkeys(names, "\n".join(lines[n - 1] for n in sorted(numbers)))
    return known


def _trained_weights() -> str:
    """Return a function that holds the encoder's weights, since a student has no other file."""
    packed = b64encode((_DISTANCES / WEIGHTS_FILE).read_bytes()).decode()
    return dedent(f'''
        @cache
        def trained_weights() -> list[Array]:
            """Return the trained network's weights, which are packed into the next line."""
            packed = "{packed}"
            return list(np.load(BytesIO(b64decode(packed))).values())
    ''').strip()
