"""The baseline: the main views as they are usually built, on `st.plotly_chart` and scikit-learn.

It caches what a careful tutorial would, and runs with Streamlit's default settings.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from sklearn.neighbors import KNeighborsClassifier

from knn_core import load_mnist
from knn_core.arrays import Array
from knn_core.plane.scene import Recipe, make_scene

SIDE = 50  # Of the invisible grid that catches clicks.


@st.cache_resource
def plane(n: int, noise: float, k: int) -> tuple[Any, Array, Array, Array, Array]:
    scene = make_scene(Recipe("moons", n, noise))
    left, right, bottom, top = scene.bounds
    x, y = np.meshgrid(np.linspace(left, right, SIDE), np.linspace(bottom, top, SIDE))
    grid = np.column_stack([x.ravel(), y.ravel()])
    model = KNeighborsClassifier(k).fit(scene.points, scene.labels)
    return model, scene.points, scene.labels, grid, model.predict(grid)


@st.cache_resource
def digits() -> tuple[Any, Array, Array, Array]:
    (x_train, y_train), (x_test, y_test) = load_mnist()
    model = KNeighborsClassifier().fit(x_train.reshape(-1, 784).astype(np.float32), y_train)
    rows = model.kneighbors(x_test.reshape(-1, 784).astype(np.float32), 50, False)
    predictions = np.eye(10, dtype=np.uint8)[y_train[rows]].cumsum(1, np.uint8).argmax(axis=2)
    return model, x_test, y_test, predictions


def neighbors() -> None:
    k = st.slider("k (neighbors)", 1, 100, 5, key="control-k")
    n, noise = int(st.query_params.get("n", 100)), float(st.query_params.get("noise", 0.6))
    model, points, labels, grid, regions = plane(n, noise, k)
    chosen = st.session_state.get("plane", {}).get("selection", {}).get("points")
    query = [chosen[0]["x"], chosen[0]["y"]] if chosen else [0, 0]
    rows = model.kneighbors([query])[1][0]
    lines = np.array([at for row in rows for at in (query, points[row], [np.nan, np.nan])])
    traces = [
        go.Heatmap(x=grid[:, 0], y=grid[:, 1], z=regions, opacity=0.3, hoverinfo="skip"),
        go.Scatter(x=lines[:, 0], y=lines[:, 1], mode="lines", hoverinfo="skip"),
        go.Scatter(x=points[:, 0], y=points[:, 1], mode="markers", marker={"color": labels}),
        go.Scatter(x=grid[:, 0], y=grid[:, 1], mode="markers", marker={"opacity": 0, "size": 14}),
    ]
    st.plotly_chart(go.Figure(traces), key="plane", on_select="rerun", selection_mode="points")
    st.text(f"At {query}, the prediction is {'AB'[model.predict([query])[0]]}")


def mnist() -> None:
    k = st.slider("k (neighbors)", 1, 50, 5, key="control-k")
    _, images, truth, predictions = digits()
    st.markdown(f"{(predictions[:, k - 1] == truth).sum():,} of 10,000")
    captions = [f"True: {truth[i]}, Pred: {predictions[i, k - 1]}" for i in range(24)]
    st.image(list(images[:24]), captions, width=80)


def choose_k() -> None:
    st.selectbox("Metric", ["Euclidean", "Manhattan", "Chebyshev"], key="control-metric")
    _, _, truth, predictions = digits()
    st.plotly_chart(go.Figure(go.Scatter(y=(predictions == truth[:, None]).mean(axis=0))))


def draw() -> None:
    """Streamlit has no canvas, so a test image stands in for the drawing."""
    model, images, _, _ = digits()
    image = images[st.slider("Drawing", 0, 99, key="drawing")]
    st.image(image, width=140)
    st.text(f"The prediction is {model.predict(image.reshape(1, -1).astype(np.float32))[0]}")


st.navigation([st.Page(page) for page in (neighbors, mnist, choose_k, draw)]).run()
