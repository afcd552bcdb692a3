"""One side's examples on the plane, with what the flattening loses."""

import numpy as np
import streamlit as st

from knn_core.arrays import Floats, Ints
from knn_core.embeddings.flat_map import NEIGHBORS_CHECKED, flatten
from knn_core.neighbors import Neighbors
from knn_core.plane.geometry import frame
from knn_explorer.server.memory import MB
from knn_explorer.ui.components.plane import Backdrop, Overlay, plane
from knn_explorer.ui.percent import percent
from knn_explorer.views.embeddings.examples import Examples, Side

_WIDTH = 440  # Pixels. Any wider, and the caption leaves a laptop's first screen.
_MOST_POINTS = 1000  # More would be one blot, and slow to send with each keystroke.
_MOST_NAMED_CLASSES = 10
_LONGEST_TAG = 16


def show_map(examples: Examples, side: Side, found: Neighbors | None) -> None:
    """Draw the map, with lines from the query to its true neighbors."""
    needs = 40 * MB + side.size
    flat = examples.job(f"{side.name} map", "Making the map", lambda _: flatten(side.space), needs)
    if flat is None:
        return
    neighbors = np.empty(0, np.intp) if found is None else found.indices[0]
    sampled = np.random.default_rng(0).permutation(len(examples))[:_MOST_POINTS]
    rows = np.union1d(sampled, neighbors)
    points, labels, bounds = flat.points[rows], examples.labels[rows], frame(flat.points)
    query = None if found is None else np.array(bounds.clip(*flat.place(side.query)))
    linked = np.searchsorted(rows, neighbors)
    with st.container(width=_WIDTH):
        plane(
            f"{side.name}-map",
            Backdrop(points, labels, examples.classes or [examples.noun], bounds),
            Overlay(query, linked, linked, _class_tags(examples, points, labels)),
            label=f"A map of the {examples.noun}s by {side.name}.",
            live=False,
        )
    checked = min(NEIGHBORS_CHECKED, len(examples) - 1)
    share = f"It shows {len(rows):,} of {len(examples):,}. " if len(rows) < len(examples) else ""
    st.caption(
        f"**By {side.name}:** {side.space.vectors.shape[1]:,} dimensions flattened to 2 (PCA). "
        f"{share}The map keeps {percent(flat.variance_kept)} of the spread, "
        f"and {percent(flat.neighbors_kept)} of each point’s {checked} nearest neighbors. "
        "Points that look close may be far apart: the lines lead to the true neighbors."
    )


def _class_tags(examples: Examples, points: Floats, labels: Ints) -> dict[int, str]:
    """Name each class beside the point that is nearest to its middle."""
    if not 0 < len(examples.classes) <= _MOST_NAMED_CLASSES:
        return {}
    tags = {}
    for number in np.unique(labels):
        rows = np.flatnonzero(labels == number)
        gaps = np.linalg.norm(points[rows] - points[rows].mean(axis=0), axis=1)
        tags[int(rows[gaps.argmin()])] = examples.classes[number][:_LONGEST_TAG]
    return tags
