"""Fashion-MNIST (Zalando SE, MIT license), downloaded on first use."""

import os
import zlib
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from time import monotonic
from urllib.request import urlopen
from uuid import uuid4

import numpy as np

from knn_core.arrays import Pixels, Progress
from knn_core.datasets.mnist import ImageSplit

FASHION_CLASSES = (
    "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
    "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot",
)  # fmt: skip

ORIGIN = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/"
"""Where the four files come from, unless `KNN_FASHION_MNIST_URL` names a mirror."""

_DOWNLOAD_BYTES = 30_900_000
_CHUNK_BYTES = 2**16
_GZIP_FORMAT = zlib.MAX_WBITS + 16
_IDX_OF_BYTES = b"\0\0\x08"  # An IDX file starts so, then has its number of axes and their sizes.

_download: "_Download | None" = None
_starting = Lock()


def load_fashion_mnist(progress: Progress | None = None, timeout: float = 8) -> ImageSplit:
    """Return `(x_train, y_train), (x_test, y_test)`. A label indexes `FASHION_CLASSES`.

    Callers that overlap share one download, and one failure.

    Raises:
        ConnectionError: With the cause, if the download fails or stalls for `timeout` seconds.
    """
    download = _under_way(timeout)
    cause = download.watch(progress, timeout)
    _forget(download)
    if cause:
        raise ConnectionError(f"Fashion-MNIST could not be downloaded: {cause}") from cause
    if progress:
        progress(1.0)
    return download.outcome.result()


class _Download:
    """One attempt. It has a thread, since looking up a host's name obeys no timeout."""

    def __init__(self, timeout: float) -> None:
        self.outcome: Future[ImageSplit] = Future()
        self._timeout = timeout
        self._received = 0
        self._last_heard: float | None = None  # None while nothing is awaited from the host.
        # A daemon, unlike a pool's worker, lets Python exit while a request hangs.
        Thread(target=self._run, name="fashion-download", daemon=True).start()

    def watch(self, progress: Progress | None, timeout: float) -> BaseException | None:
        """Wait, and return what went wrong."""
        while not wait([self.outcome], 0.1).done:
            last_heard = self._last_heard
            if last_heard is not None and monotonic() - last_heard > timeout:
                return _stalled(timeout)
            if progress:
                progress(min(self._received / _DOWNLOAD_BYTES, 0.99))
        return self.outcome.exception()

    def _run(self) -> None:
        try:
            self.outcome.set_result((self._load_set("train"), self._load_set("t10k")))
        except TimeoutError:
            self.outcome.set_exception(_stalled(self._timeout))
        except Exception as error:
            self.outcome.set_exception(error)

    def _load_set(self, name: str) -> tuple[Pixels, Pixels]:
        labels = self._load(f"{name}-labels-idx1-ubyte.gz")
        return self._load(f"{name}-images-idx3-ubyte.gz"), labels

    def _load(self, name: str) -> Pixels:
        path = _folder() / name
        with suppress(OSError, ValueError):  # Absent or damaged: fetch it.
            return _unpack(path.read_bytes(), name)
        packed = self._fetch(name)
        array = _unpack(packed, name)
        _keep(packed, path)
        return array

    def _fetch(self, name: str) -> bytes:
        origin, chunks = os.environ.get("KNN_FASHION_MNIST_URL", ORIGIN), []
        self._last_heard = monotonic()
        with urlopen(f"{origin.rstrip('/')}/{name}", timeout=self._timeout) as response:
            while chunk := response.read1(_CHUNK_BYTES):
                chunks.append(chunk)
                self._received += len(chunk)
                self._last_heard = monotonic()
        self._last_heard = None
        return b"".join(chunks)


def _folder() -> Path:
    """Return Keras's folder for these files, so that either of us finds what the other fetched."""
    # Unlike pathlib's, this `expanduser` does not raise for a user who has no home.
    home = os.path.expanduser(os.environ.get("KERAS_HOME", "~/.keras"))  # noqa: PTH111
    return Path(home, "datasets", "fashion-mnist")


def _stalled(timeout: float) -> TimeoutError:
    return TimeoutError(f"nothing arrived for {timeout:g} seconds.")


def _unpack(packed: bytes, name: str) -> Pixels:
    """Read a gzipped IDX file. gzip's checksum finds one that is damaged or cut short."""
    try:
        # The images about double in size. Room for that from the start halves the peak memory.
        content = zlib.decompress(packed, _GZIP_FORMAT, bufsize=2 * len(packed))
    except zlib.error as error:
        raise ValueError(f"{name} arrived damaged ({error}).") from error
    if not content.startswith(_IDX_OF_BYTES):
        raise ValueError(f"{name} is not an IDX file.")
    shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape)


def _keep(packed: bytes, path: Path) -> None:
    """Save the file if the disk allows. Each attempt writes its own, and renames it when whole."""
    unfinished = path.with_name(f"{path.name}.{uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(packed)
        unfinished.replace(path)
    except OSError:
        with suppress(OSError):
            unfinished.unlink()


def _under_way(timeout: float) -> _Download:
    global _download
    with _starting:
        if _download is None or _download.outcome.done():
            _download = _Download(timeout)
        return _download


def _forget(download: _Download) -> None:
    global _download
    with _starting:
        if _download is download:
            _download = None
