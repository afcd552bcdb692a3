"""A line of text that reports each keystroke, with examples that fill it."""

from collections.abc import Mapping

from knn_explorer.state.address import hidden
from knn_explorer.state.settings import Text
from knn_explorer.ui import unseen
from knn_explorer.ui.components import bridge


def typing_box(setting: Text, examples: Mapping[str, str]) -> str:
    """Draw the box, and return what it holds. `examples` are texts by their buttons' titles."""
    key = f"typing-{setting.key}"
    if message := bridge.receive(key):
        # Cutting a text may split an emoji, and half of one cannot be encoded.
        setting.set(str(message["text"])[: setting.longest].encode(errors="ignore").decode())
    unseen.note_control(setting)
    is_fixed = setting.key in hidden()
    data = {
        "text": setting.value,
        "label": setting.label,
        "longest": setting.longest,
        "fixed": is_fixed,
        "examples": [] if is_fixed else list(examples.items()),
    }
    bridge.mount("typing_box", key, data)
    return setting.value
