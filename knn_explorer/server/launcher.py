"""The `knn-explorer` command: runs the app from any folder, and takes Streamlit's options."""

import os
import sys

from streamlit.web import cli

from knn_explorer import SITE


def main() -> None:
    """Start the app. It listens on localhost unless `--server.address` says otherwise."""
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")
    cli.main(["run", str(SITE / "app.py"), *sys.argv[1:]], prog_name="knn-explorer")
