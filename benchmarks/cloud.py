"""Streamlit's command line, with the options that Community Cloud overrides.

The values come from the page "Status and limitations" of Streamlit's documentation.
"""

import json
import os
from typing import Any
from unittest.mock import patch

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from streamlit.web import cli
from streamlit.web.server.starlette import starlette_app, starlette_routes

OVERRIDES = {
    "STREAMLIT_CLIENT_SHOW_ERROR_DETAILS": "false",
    "STREAMLIT_RUNNER_FAST_RERUNS": "true",
    "STREAMLIT_SERVER_RUN_ON_SAVE": "true",
    "STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "true",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true",
}


def host_config_routes(base_url: str | None) -> list[Route]:
    """Tell browsers to hand usage statistics to the page around the app, and to no other host."""
    original: Any = starlette_routes.create_host_config_routes(base_url)[0]

    async def answer(request: Request) -> JSONResponse:
        config = json.loads((await original.endpoint(request)).body)
        return JSONResponse({**config, "metricsUrl": "postMessage"})

    return [Route(original.path, answer)]


if __name__ == "__main__":
    os.environ.update(OVERRIDES)
    with patch.object(starlette_app, "create_host_config_routes", host_config_routes):
        cli.main(prog_name="streamlit")
