"""Train the encoder of `ImageKNN("learned")` and write its weights.

    KERAS_BACKEND=torch python -m scripts.train_encoder knn_core/images/distances/encoder.npz

The first stage learns MNIST. The second adds redrawn strokes, the synthetic styles and
non-digits. Neither sees the test set, `VALIDATION_ROWS` or any recorded pen strokes. Any Keras
backend will do, and equal seeds give equal weights on one machine and backend.
"""

import argparse
from pathlib import Path
from typing import Any

import keras
import numpy as np

from knn_core.arrays import Array, Pixels
from knn_core.datasets.mnist import load_mnist
from knn_core.images.distances.encoder import BLOCKS, NORMALIZATION_EPSILON, VALIDATION_ROWS, WIDTH
from knn_core.images.distances.features import blurred
from knn_core.images.drawing.styles import STYLES
from knn_core.images.drawing.synthetic import synthetic_digits
from scripts.encoder_examples import NOT_A_DIGIT, non_digits, redrawn, wobble

Digits = tuple[Pixels, Pixels]

# The images of each kind in one epoch of the second stage.
MNIST_AN_EPOCH = 32_000
REDRAWN_AN_EPOCH = 6_000
SYNTHETIC_AN_EPOCH = 14_000
NON_DIGITS_AN_EPOCH = 2_000

THUMBNAIL_SIDE = 10
THUMBNAIL_WEIGHT = 10.0
"""Of the loss for redrawing a thumbnail from the point. Without that loss all 7s fall on one
spot, so that neighbors need not look alike and a taught digit cannot be told from the rest."""


def build_encoder() -> Any:
    """Return the untrained Keras model: (n, 28, 28) gray levels in, (n, 64) unit vectors out."""
    layers = keras.layers
    stack = [keras.Input((28, 28)), layers.Rescaling(1 / 255), layers.Reshape((28, 28, 1))]
    for block in BLOCKS:
        padding = "same" if block.padded else "valid"
        stack.append(layers.Conv2D(block.filters, block.size, padding=padding, use_bias=False))
        if block.pooled:
            stack.append(layers.MaxPool2D())
        stack.append(layers.BatchNormalization(momentum=0.9, epsilon=NORMALIZATION_EPSILON))
        stack.append(layers.ReLU())
    stack += [layers.Reshape((-1,)), layers.Dropout(0.2), layers.Dense(WIDTH)]
    return keras.Sequential([*stack, layers.UnitNormalization()])


def learn_mnist(digits: Digits, epochs: int, seed: int) -> Any:
    """Return an encoder trained under a classifier head, which is then thrown away."""
    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    images, labels = digits
    batch = 100
    encoder = build_encoder()
    model = keras.Sequential([encoder, keras.layers.Rescaling(8.0), keras.layers.Dense(10)])
    model.compile(_optimizer(4e-3, epochs * len(images) // batch), _class_loss())
    for epoch in range(epochs):
        order = rng.permutation(len(images))
        inputs = _wobbled(images[order], _strength(epoch / epochs), rng)
        model.fit(inputs, np.eye(10)[labels[order]], batch, shuffle=False, verbose=2)
    return encoder


def learn_drawings(encoder: Any, digits: Digits, epochs: int, seed: int) -> None:
    """Train further under two heads: ten digits or none, and a thumbnail of the input."""
    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    batch = 128
    pen_copies = redrawn(digits[0])
    image = keras.Input((28, 28))
    point = encoder(image)
    classes = keras.layers.Dense(NOT_A_DIGIT + 1)(keras.layers.Rescaling(8.0)(point))
    model = keras.Model(image, [classes, keras.layers.Dense(THUMBNAIL_SIDE**2)(point)])
    size = MNIST_AN_EPOCH + REDRAWN_AN_EPOCH + SYNTHETIC_AN_EPOCH + NON_DIGITS_AN_EPOCH
    model.compile(
        _optimizer(3e-3, epochs * size // batch),
        [_class_loss(), "mean_squared_error"],
        loss_weights=[1.0, THUMBNAIL_WEIGHT],
    )
    for epoch in range(epochs):
        inputs, labels = _mixed_epoch(digits, pen_copies, _strength(epoch / epochs), rng)
        thumbnails = blurred(inputs, sigma=1.0, step=28 / THUMBNAIL_SIDE) / 255
        targets = [np.eye(NOT_A_DIGIT + 1)[labels], thumbnails.reshape(len(inputs), -1)]
        model.fit(inputs, targets, batch, shuffle=False, verbose=2)


def _mixed_epoch(
    digits: Digits, pen_copies: Pixels, strength: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return fresh examples of every kind, shuffled. Those that already vary are bent less."""
    images, labels = digits
    plain = rng.choice(len(images), MNIST_AN_EPOCH, replace=False)
    copied = rng.choice(len(images), REDRAWN_AN_EPOCH, replace=False)
    seed = int(rng.integers(2**32))
    styles, style_labels = synthetic_digits(SYNTHETIC_AN_EPOCH // len(STYLES), seed)
    others = non_digits(NON_DIGITS_AN_EPOCH, rng)
    inputs = [
        _wobbled(images[plain], strength, rng),
        _wobbled(pen_copies[copied], 0.7 * strength, rng),
        _wobbled(styles, 0.6 * strength, rng),
        _wobbled(others, 0.6 * strength, rng),
    ]
    answers = [labels[plain], labels[copied], style_labels, np.full(len(others), NOT_A_DIGIT)]
    order = rng.permutation(sum(map(len, inputs)))
    return np.concatenate(inputs)[order], np.concatenate(answers)[order]


def _wobbled(images: Pixels, strength: float, rng: np.random.Generator) -> Array:
    blocks = np.array_split(images, max(1, len(images) // 500))
    return np.concatenate([wobble(block, strength, rng) for block in blocks])


def _strength(share_done: float) -> float:
    """Ease off the bending toward the end, so that training finishes near real digits."""
    return float(np.interp(share_done, [0.6, 1], [1, 0.5]))


def _optimizer(peak_rate: float, steps: int) -> Any:
    warmup = steps // 20
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warmup, warmup_target=peak_rate, warmup_steps=warmup
    )
    return keras.optimizers.AdamW(rate, weight_decay=0.05)


def _class_loss() -> Any:
    return keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.05)


def main() -> None:
    """Train on the rows before `VALIDATION_ROWS` and save the weights."""
    parser = argparse.ArgumentParser(description="Train the digit encoder.")
    parser.add_argument("output", type=Path, help="the .npz file to write")
    parser.add_argument("--start", type=Path, help="weights to take in place of the first stage")
    parser.add_argument("--epochs", type=int, nargs=2, default=[28, 24], help="of each stage")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    (images, labels), _ = load_mnist()
    digits = images[: VALIDATION_ROWS.start], labels[: VALIDATION_ROWS.start]
    if options.start:
        encoder = build_encoder()
        with np.load(options.start) as arrays:
            encoder.set_weights(list(arrays.values()))
    else:
        encoder = learn_mnist(digits, options.epochs[0], options.seed)
    learn_drawings(encoder, digits, options.epochs[1], options.seed)
    np.savez_compressed(options.output, *encoder.get_weights())


if __name__ == "__main__":
    main()
