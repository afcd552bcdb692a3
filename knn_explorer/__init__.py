"""What the pages of the app share: the frame, settings, jobs, charts and components."""

from pathlib import Path

import streamlit as st

PACKAGE = Path(__file__).parent
SITE = PACKAGE / "site" if (PACKAGE / "site").is_dir() else PACKAGE.parent
"""The folder of app.py: inside the package when installed, and above it in a checkout."""

# Community Cloud sets this option to false, which hides an error's message but shows its traceback.
# It is changed here because every page imports this file first, and any later import may fail.
if st.runtime.exists() and str(st.get_option("client.showErrorDetails")).lower() == "false":
    st.set_option("client.showErrorDetails", "none")
