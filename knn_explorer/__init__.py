"""What the pages of the app share: the frame, settings, jobs, charts and components."""

from pathlib import Path

PACKAGE = Path(__file__).parent
SITE = PACKAGE / "site" if (PACKAGE / "site").is_dir() else PACKAGE.parent
"""The folder of app.py: inside the package when installed, and above it in a checkout."""
