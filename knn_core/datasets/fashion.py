"""Fashion-MNIST (Zalando SE, MIT license), which Keras downloads on first use."""

import os
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from time import monotonic

from knn_core.arrays import Progress
from knn_core.datasets.mnist import ImageSplit
from knn_core.images.distances.backend import import_keras

FASHION_CLASSES = (
    "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
    "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot",
)  # fmt: skip

_DOWNLOAD_BYTES = 30_900_000

_download: Future[ImageSplit] | None = None
_starting = Lock()


def load_fashion_mnist(progress: Progress | None = None, timeout: float = 8) -> ImageSplit:
    """Return `(x_train, y_train), (x_test, y_test)`. A label indexes `FASHION_CLASSES`.

    Callers that overlap share one download, and one failure.

    Raises:
        ConnectionError: With the cause, if the download fails or stalls for `timeout` seconds.
    """
    download = _under_way()
    cause = _watch(download, progress, timeout)
    _forget(download)
    if cause:
        raise ConnectionError(f"Fashion-MNIST could not be downloaded: {cause}") from cause
    if progress:
        progress(1.0)
    return download.result()


def _watch(
    download: Future[ImageSplit], progress: Progress | None, timeout: float
) -> BaseException | None:
    """Wait, and return what went wrong. Keras takes no timeout or callback, so watch its files."""
    size, changed = _bytes_on_disk(), monotonic()
    while not wait([download], 0.1).done:
        if (now := _bytes_on_disk()) != size:
            size, changed = now, monotonic()
        if monotonic() - changed > timeout:
            return TimeoutError(f"nothing arrived for {timeout:g} seconds.")
        if progress:
            progress(min(size / _DOWNLOAD_BYTES, 0.99))
    return download.exception()


def _under_way() -> Future[ImageSplit]:
    global _download
    load = import_keras().datasets.fashion_mnist.load_data

    def run(download: Future[ImageSplit]) -> None:
        try:
            download.set_result(load())
        except Exception as error:  # Keras raises a bare Exception for a failed request.
            download.set_exception(error)

    with _starting:
        if _download is None or _download.done():
            _download = Future()
            # A daemon, unlike a pool's worker, lets Python exit while a request hangs.
            Thread(target=run, args=[_download], name="fashion-download", daemon=True).start()
        return _download


def _forget(download: Future[ImageSplit]) -> None:
    global _download
    with _starting:
        if _download is download:
            _download = None


def _bytes_on_disk() -> int:
    """Measure the download in Keras's folder, or in the one it falls back on if that is locked."""
    homes = (os.environ.get("KERAS_HOME", "~/.keras"), "/tmp/.keras")
    total = 0
    for home in set(homes):
        with suppress(OSError, RuntimeError):
            folder = Path(home).expanduser() / "datasets" / "fashion-mnist"
            total += sum(file.stat().st_size for file in folder.iterdir())
    return total
