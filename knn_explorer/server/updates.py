"""Starts the server anew when its code changes on disk, as it does after a push to a host.

Python would go on with the modules that it has loaded, and load the rest from the new files.
Streamlit's own watcher is off: it reloads modules under running jobs and live sessions.
"""

import logging
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

import knn_core
from knn_explorer import PACKAGE, SITE

CHECK_EVERY = 2.0  # Seconds.
SETTLE = 0.5  # Seconds with no further change, after which a push counts as complete.

_FOLDERS = (PACKAGE, Path(knn_core.__file__).parent, SITE / "pages", SITE / ".streamlit")
_CODE = (".py", ".js", ".css", ".toml")


class Watcher:
    """Knows the files as they were when it was made."""

    def __init__(self) -> None:
        self._loaded = _versions()
        self._have_run: set[Path] = set()
        self._restarting = threading.Lock()

    def before_running(self, script: Path) -> None:
        """Return only if a page would load no new code: its script or, the first time, modules.

        A look at every file is too slow for each run. After each file a thread waits its turn
        again, so on a busy server the look takes not 2 ms but hundreds.
        """
        if script not in self._have_run or _version(str(script)) != self._loaded.get(str(script)):
            self._restart_if_changed()
            self._have_run.add(script)

    def run_forever(self) -> None:
        """Check now and then. A new app.py may fail on old modules before it gets to check."""
        while True:
            time.sleep(CHECK_EVERY)
            self._restart_if_changed()

    def _restart_if_changed(self) -> None:
        if _versions() != self._loaded:
            with self._restarting:
                _wait_until_settled()
                _restart()


def _versions() -> dict[str, int | None]:
    """Return when each file of code was last written."""
    paths = [str(SITE / "app.py")]
    for top in _FOLDERS:
        for folder, below, names in os.walk(top):
            below[:] = [name for name in below if name != "__pycache__"]
            paths += [folder + os.sep + name for name in names if name.endswith(_CODE)]
    return {path: _version(path) for path in paths}


def _version(path: str) -> int | None:
    with suppress(FileNotFoundError):
        return os.stat(path).st_mtime_ns  # noqa: PTH116 (a Path costs twice as much)
    return None


def _wait_until_settled() -> None:
    before = None
    while (now := _versions()) != before:
        before = now
        time.sleep(SETTLE)


def _restart() -> None:
    """Run the same command in this process's place. Tabs reconnect, and restore their views."""
    logging.getLogger(__name__).warning("The code has changed on disk, so the server restarts.")
    for connection in psutil.Process().net_connections():
        with suppress(OSError):  # Uvicorn's listening socket would otherwise keep the port busy.
            os.set_inheritable(connection.fd, False)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
