"""Train the encoder of `ImageKNN("learned")` and write its weights.

    python -m scripts.train_encoder knn_core/images/distances/encoder.npz

It sees neither the test set nor `VALIDATION_ROWS`. Equal seeds give equal weights on one machine.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from knn_core.arrays import Array, Pixels
from knn_core.datasets.mnist import load_mnist
from knn_core.images.distances.backend import import_keras
from knn_core.images.distances.encoder import VALIDATION_ROWS, build_encoder

BATCH = 100


def wobble(images: Pixels, strength: float, rng: np.random.Generator) -> Array:
    """Give each image its own random turn, stretch, shift, bend and pen pressure."""
    count = len(images)
    grid = np.indices((28, 28)) - 13.5
    turn = rng.normal(0, 0.12, (count, 1, 1)) * np.array([[0, -1], [1, 0]])
    move = np.einsum("nab,bij->naij", turn + rng.normal(0, 0.08, (count, 2, 2)), grid)
    move += rng.normal(0, 1.0, (count, 2, 1, 1))
    spread = ndimage.zoom(np.eye(5), (28 / 5, 1), order=3, mode="nearest")
    move += spread @ rng.normal(0, 0.9, (count, 2, 5, 5)) @ spread.T
    sources = grid + 13.5 + strength * move
    moved = np.stack(
        [
            ndimage.map_coordinates(image / 255, source, order=1)
            for image, source in zip(images, sources, strict=True)
        ]
    )
    pressure = np.exp(rng.normal(0, 0.4 * strength, (count, 1, 1)))
    return np.asarray(255 * moved**pressure, dtype=np.float32)


def train(
    images: Pixels, labels: Pixels, held_out: tuple[Pixels, Pixels], epochs: int, seed: int
) -> Any:
    """Return an encoder trained under a classifier head, which is then thrown away."""
    keras = import_keras()
    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    encoder = build_encoder()
    model = keras.Sequential([encoder, keras.layers.Rescaling(8.0), keras.layers.Dense(10)])
    steps = epochs * -(-len(images) // BATCH)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 20, warmup_target=4e-3, warmup_steps=steps // 20
    )
    model.compile(
        keras.optimizers.AdamW(rate, weight_decay=0.05),
        keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.05),
    )
    targets = np.eye(10, dtype=np.float32)[labels]
    for epoch in range(epochs):
        strength = float(np.interp(epoch / epochs, [0.6, 1], [1, 0.5]))
        order = rng.permutation(len(images))
        blocks = np.array_split(images[order], max(1, len(images) // 500))
        wobbled = np.concatenate([wobble(block, strength, rng) for block in blocks])
        history = model.fit(wobbled, targets[order], batch_size=BATCH, shuffle=False, verbose=0)
        guesses = model.predict(held_out[0].astype(np.float32), BATCH, verbose=0).argmax(axis=1)
        loss, error = history.history["loss"][0], np.mean(guesses != held_out[1])
        print(f"epoch {epoch + 1}: loss {loss:.4f}, validation error {error:.2%}", flush=True)
    return encoder


def main() -> None:
    """Train on the rows before `VALIDATION_ROWS` and save the weights."""
    parser = argparse.ArgumentParser(description="Train the digit encoder.")
    parser.add_argument("output", type=Path, help="the .npz file to write")
    parser.add_argument("--epochs", type=int, default=28)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    (images, labels), _ = load_mnist()
    seen = slice(VALIDATION_ROWS.start)
    held_out = images[VALIDATION_ROWS], labels[VALIDATION_ROWS]
    encoder = train(images[seen], labels[seen], held_out, options.epochs, options.seed)
    np.savez_compressed(options.output, *encoder.get_weights())


if __name__ == "__main__":
    main()
