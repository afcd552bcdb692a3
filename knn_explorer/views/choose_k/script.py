"""The script behind "Show the code"."""

from knn_core.curves import FOLDS, MAX_SCENE_K, split_scene
from knn_core.images import VALIDATION_ROWS
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    METRIC,
    VOTE,
)
from knn_explorer.ui.show_code import script
from knn_explorer.views.choose_k.settings import SETUP, SOURCE


def choose_k_script() -> str:
    """Return the script for the cross-validated curve."""
    report = """
        print("Cross-validated accuracy from k = 1:", validation.mean.round(4))
        print("Use k =", validation.best_k)
    """
    if SOURCE.value != "plane":
        imports, load, options = _images()
        imports = f"import numpy as np\n\n{imports}\nfrom knn_core.curves import leave_one_out"
        rule = ", ".join(f"OPTIONS[{name!r}]" for name in _vote())
        body = f"""
        {load}
        rows = np.arange({VALIDATION_ROWS.start}, {VALIDATION_ROWS.stop})
        model = ImageKNN(**OPTIONS).fit(x_train, y_train)
        found = model.kneighbors(x_train[rows], {MAX_IMAGE_K + 1})
        validation = validate(leave_one_out(found, rows, y_train), VoteRule({rule}))"""
        imports += ", validate\nfrom knn_core.voting import VoteRule"
        return script("Choose k by leave-one-out.", imports, {"OPTIONS": options}, body + report)

    points, labels, _, _ = split_scene(scenes.current_scene(), VOTE.seed.value)
    imports = """
        import numpy as np

        from knn_core import accuracy_by_k
        from knn_core.evaluation import Validation, stratified_folds
    """
    values = {"OPTIONS": _metric() | _vote(), "LABELS": labels.tolist(), "POINTS": points.tolist()}
    body = f"""
        x, y = np.array(POINTS), np.array(LABELS)
        folds = list(stratified_folds(y, {FOLDS}, seed={VOTE.seed.value}))
        max_k = min({MAX_SCENE_K}, *(len(kept) for kept, _ in folds))
        scores = [accuracy_by_k(x[a], y[a], x[b], y[b], max_k, **OPTIONS) for a, b in folds]
        validation = Validation(np.array(scores))"""
    return script("Choose k by cross-validation.", imports, values, body + report)


def _metric() -> dict[str, object]:
    return {
        "metric": METRIC.name.value,
        **({"p": METRIC.power.value} if METRIC.name.value == "minkowski" else {}),
    }


def _vote() -> dict[str, object]:
    return {"weights": VOTE.weights.value, "ties": VOTE.ties.value, "random_state": VOTE.seed.value}


def _images() -> tuple[str, str, dict[str, object]]:
    """Return the imports, the line that loads the images, and the model's options."""
    setup = SETUP.value
    imports, loader = "from knn_core import ImageKNN, load_mnist", "load_mnist"
    if setup.images != "mnist":
        loader = "load_fashion_mnist"
        imports = f"from knn_core import ImageKNN\nfrom knn_core.datasets.fashion import {loader}"
    options = {"method": setup.method, "metric": setup.metric, **_vote()}
    return imports, f"(x_train, y_train), (x_test, y_test) = {loader}()", options
