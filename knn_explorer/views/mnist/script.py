"""The script behind "Show the code"."""

from knn_core.voting import VoteRule
from knn_explorer.images.image_sets import Setup
from knn_explorer.images.script import image_script
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.views.mnist.settings import SETUP, VOTE, K

_ACCURACY = """
    predicted = [vote(*found) for found in zip(*neighbors(x_test, K))]
    print(f"Accuracy: {np.mean(predicted == y_test):.2%}")
"""
_TEST_IMAGE = """
    distances, rows = neighbors(x_test[[INDEX]], K)
    print(f"Test image {INDEX}. True: {y_test[INDEX]}, Pred: {vote(distances[0], rows[0])}")
"""
_TRAINING_IMAGE = """
    distances, rows = leave_out(np.array([INDEX]), *neighbors(x_train[[INDEX]], K + 1))
    print(f"Training image {INDEX}. True: {y_train[INDEX]}, Pred: {vote(distances[0], rows[0])}")
"""
_NEIGHBORS = """\
    for distance, row in zip(distances[0], rows[0]):
        print(f"  Training image {row}: label {y_train[row]}, distance {distance:.6g}")
"""


def offer_script(index: int | None, is_training: bool) -> None:
    """Draw the button for the script of the view on screen, where image `index` is open."""
    show_the_code(
        lambda: mnist_script(SETUP.value, VOTE.value, K.value, index, is_training), "mnist_knn.py"
    )


def mnist_script(setup: Setup, rule: VoteRule, k: int, index: int | None, is_training: bool) -> str:
    """Return the script that explains one image, if one is open, and scores the test images."""
    values: dict[str, object] = {"K": k}
    body = _ACCURACY
    if index is not None:
        values["INDEX"] = index
        body = (_TRAINING_IMAGE if is_training else _TEST_IMAGE) + _NEIGHBORS + body
    return image_script(f"kNN on {setup.image_set.title}.", setup, rule, values, body)
