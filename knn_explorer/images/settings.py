"""The choice of an image set and a distance, for each page that has one of its own."""

from knn_core.images import METHODS
from knn_explorer.images.image_sets import IMAGE_SETS, Setup
from knn_explorer.state.settings import Choice
from knn_explorer.ui import controls

METHOD_TITLES = {name: method.title for name, method in METHODS.items()}
PIXEL_METRICS = {"euclidean": "Euclidean", "manhattan": "Manhattan"}


class ImageSettings:
    """A page's image set, its method, and the metric of the pixel method."""

    def __init__(self, owner: str, metric_key: str = "metric") -> None:
        titles = {name: image_set.title for name, image_set in IMAGE_SETS.items()}
        self.images = Choice(owner, "images", "Images", "mnist", titles)
        self.method = Choice(owner, "method", "Method", "pixels", METHOD_TITLES)
        self.metric = Choice(owner, metric_key, "Metric", "euclidean", PIXEL_METRICS)
        self.all = (self.images, self.method, self.metric)

    @property
    def value(self) -> Setup:
        """This user's image set and distance."""
        if self.method.value == "pixels":
            return Setup(self.images.value, "pixels", self.metric.value)
        return Setup(self.images.value, self.method.value)

    def controls(self) -> None:
        """Draw the choice of image set, and of metric where the method has one."""
        if self.method.value == "pixels":
            controls.buttons(self.metric)
        controls.buttons(self.images)
