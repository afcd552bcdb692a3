"""The script behind "Show the code"."""

from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.ui.show_code import script
from knn_explorer.views.mnist.settings import INDEX, SETUP, SPLIT, VOTE, K


def mnist_script() -> str:
    """Return the script for the accuracy on an image set."""
    imports, load, options = _images()
    values = {"OPTIONS": {**options, "n_neighbors": min(K.value, MAX_IMAGE_K)}}
    index = min(INDEX.value, 9999) if SPLIT.value == "test" else 0
    body = f"""
        {load}
        model = ImageKNN(**OPTIONS).fit(x_train, y_train)
        print(f"Accuracy: {{(model.predict(x_test) == y_test).mean():.2%}}")
        answer = model.explain(x_test[INDEX])
        print("True:", y_test[INDEX], "Pred:", answer.prediction, "Neighbors:", answer.neighbors)
    """
    return script("kNN on images.", imports, {**values, "INDEX": index}, body)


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
