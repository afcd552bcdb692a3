"""All that is set up once for the whole process."""

import threading
from functools import cache

from knn_explorer.server import uploads, users
from knn_explorer.server.budget import budget

_lock = threading.Lock()


def set_up() -> None:
    """Prepare the process, and count this user in. Call it first in every run."""
    with _lock:
        _set_up_process()
    users.current()


@cache
def _set_up_process() -> None:
    uploads.guard_web_server()
    budget()
