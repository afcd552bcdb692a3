import json
import operator
import threading
import uuid
from functools import partial
from unittest.mock import patch
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from knn_explorer import SITE
from knn_explorer.server import jobs
from knn_explorer.state import session

jobs.GRACE = 240  # A run waits for its slow work, since AppTest does not poll.


class View:
    """A page run without a browser, and the payloads of its components."""

    def __init__(self, address):
        page, _, query = address.partition("?")
        self.app = AppTest.from_file(str(SITE / "app.py"), default_timeout=240)
        if page:
            self.app.switch_page(f"pages/{page}.py")
        self.app.query_params.update(parse_qsl(query))
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception
        if go := self["saver"]["go"]:  # In a browser, the keeper does this.
            self.app.query_params.clear()
            self.app.switch_page(f"pages/{go['page']}.py" if go["page"] else "app.py")
            return self.run()
        return self

    def run_with_results_missing(self):
        """Run as on a cold server after each job in turn, and as on one that dropped a result."""
        asked, ask, finished = {}, jobs._ask, jobs.finished

        def run(is_ready):
            def ask_if_ready(kind, key, *rest):
                return ask(kind, key, *rest) if is_ready(key) else None

            def finished_if_ready(*key):
                return finished(*key) if is_ready(key) else None

            with patch.multiple(jobs, _ask=ask_if_ready, finished=finished_if_ready):
                self.app.run()
            assert not self.app.exception

        run(lambda key: asked.setdefault(key, True))
        keys = list(asked)
        for number, missing in enumerate(keys):
            run(keys[:number].__contains__)
            run(partial(operator.ne, missing))
        run(lambda _: True)
        return self

    def slide(self, key, value):
        message = json.dumps({"id": uuid.uuid4().hex, "value": value})
        self.app.session_state[f"control-{key}"] = {"message": message}
        return self.run()

    def __getitem__(self, key):
        mounted = [element.proto for element in self.app.get("bidi_component")]
        return json.loads(next(proto.bytes for proto in mounted if proto.id.endswith(f"-{key}")))

    def everything_but(self, key):
        """All that the page's text and its other components were sent."""
        mounted = [element.proto for element in self.app.get("bidi_component")]
        payloads = [json.loads(each.bytes) for each in mounted if not each.id.endswith(f"-{key}")]
        return self.text + json.dumps(payloads, ensure_ascii=False)

    @property
    def params(self):
        """What the address bar would show."""
        return dict(parse_qsl(self["saver"]["query"]))

    @property
    def says(self):
        verdict = self["verdict"]
        return f"{verdict['sentence']} {verdict['note']}"

    @property
    def text(self):
        return "\n".join(element.value for element in self.app.markdown)


@pytest.fixture
def view():
    return View


@pytest.fixture
def new_user(monkeypatch):
    """Give each of the test's threads an empty session, anew on each call."""

    real = session._store

    def start():
        stores = threading.local()
        in_a_run = session.get_script_run_ctx
        monkeypatch.setattr(session, "_store", lambda: real() if in_a_run(True) else vars(stores))

    start()
    return start
