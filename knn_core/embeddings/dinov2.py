"""The DINOv2 vision transformer in NumPy, over the weights as Hugging Face names them."""

import numpy as np

from knn_core.arrays import Array

PATCH = 14  # Pixels on a side of the squares that a picture is cut into.
_HEAD_WIDTH = 64
# The network expects colors standardized by ImageNet's means and deviations.
_COLOR_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_COLOR_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_NORM_EPSILON = 1e-6


class Dinov2:
    """Turns a square picture into one vector. Threads may share it."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._weights = weights
        self._layers = sum(name.endswith("norm1.weight") for name in weights)
        self._positions: dict[int, Array] = {}
        self.width = len(weights["layernorm.weight"])

    def __call__(self, picture: Array) -> Array:
        """Return the class token of uint8 pixels of shape (side, side, 3)."""
        tokens = self._tokens(picture)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attention(self._norm(tokens, f"{layer}.norm1"), f"{layer}.attention")
            tokens += attended * self._weights[f"{layer}.layer_scale1.lambda1"]
            if number == self._layers - 1:
                tokens = tokens[:1]  # Only the class token is read from here on.
            hidden = self._linear(self._norm(tokens, f"{layer}.norm2"), f"{layer}.mlp.fc1")
            mixed = self._linear(_gelu(hidden), f"{layer}.mlp.fc2")
            tokens += mixed * self._weights[f"{layer}.layer_scale2.lambda1"]
        return np.asarray(self._norm(tokens, "layernorm")[0])

    def _tokens(self, picture: Array) -> Array:
        """Return the class token, then a token for each patch, each with its position added."""
        grid = len(picture) // PATCH
        colors = (picture.astype(np.float32) / 255 - _COLOR_MEAN) / _COLOR_DEVIATION
        patches = colors.reshape(grid, PATCH, grid, PATCH, 3).transpose(0, 2, 4, 1, 3)
        tokens = self._linear(
            patches.reshape(grid**2, -1), "embeddings.patch_embeddings.projection"
        )
        if grid not in self._positions:
            learned = self._weights["embeddings.position_embeddings"][0]
            self._positions[grid] = np.vstack([learned[:1], _resized(learned[1:], grid)])
        return np.asarray(
            np.vstack([self._weights["embeddings.cls_token"][0], tokens]) + self._positions[grid]
        )

    def _attention(self, tokens: Array, name: str) -> Array:
        def by_head(part: str) -> Array:
            projected = self._linear(tokens, f"{name}.attention.{part}")
            return projected.reshape(len(tokens), -1, _HEAD_WIDTH).transpose(1, 0, 2)

        scores = (by_head("query") * _HEAD_WIDTH**-0.5) @ by_head("key").transpose(0, 2, 1)
        scores -= scores.max(axis=2, keepdims=True)
        shares = np.exp(scores, out=scores)
        heads = shares @ by_head("value") / shares.sum(axis=2, keepdims=True)
        return self._linear(heads.transpose(1, 0, 2).reshape(tokens.shape), f"{name}.output.dense")

    def _linear(self, tokens: Array, name: str) -> Array:
        weight = self._weights[f"{name}.weight"]
        result: Array = tokens @ weight.reshape(len(weight), -1).T
        result += self._weights[f"{name}.bias"]
        return result

    def _norm(self, tokens: Array, name: str) -> Array:
        centered = tokens - tokens.mean(axis=1, keepdims=True)
        centered /= np.sqrt(np.mean(centered**2, axis=1, keepdims=True) + _NORM_EPSILON)
        return np.asarray(
            centered * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        )


def _gelu(x: Array) -> Array:
    """Hendrycks and Gimpel's tanh form of GELU. NumPy has no fast `erf` for the exact one."""
    return np.asarray(0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.03567741 * x * x))))


def _resized(positions: Array, grid: int) -> Array:
    """Resample a square grid of vectors as PyTorch's bicubic does, which DINOv2 learned with."""
    old = round(len(positions) ** 0.5)
    centers = (np.arange(grid) + 0.5) * old / grid - 0.5
    taps = np.floor(centers).astype(int)[:, None] + np.arange(-1, 3)
    gap = np.abs(taps - centers[:, None])
    a = -0.75  # Keys's cubic kernel, with PyTorch's choice of its one parameter.
    near, far = (a + 2) * gap**3 - (a + 3) * gap**2 + 1, a * (gap**3 - 5 * gap**2 + 8 * gap - 4)
    mix = np.zeros((grid, old), np.float32)
    np.add.at(mix, (np.arange(grid)[:, None], taps.clip(0, old - 1)), np.where(gap <= 1, near, far))
    resized = np.einsum("ya,xb,abc->yxc", mix, mix, positions.reshape(old, old, -1), optimize=True)
    return np.asarray(resized.reshape(grid**2, -1))
