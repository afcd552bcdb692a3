"""Train the encoder of `ImageKNN("learned")` and write its weights.

    KERAS_BACKEND=jax python -m scripts.train_encoder knn_core/images/distances/encoder.npz

The first stage learns MNIST. The second adds redrawn strokes, the synthetic styles and
non-digits. The third leans back toward MNIST. None sees the test set, `VALIDATION_ROWS` or any
recorded pen strokes. Any Keras backend will do; PyTorch takes half as long as JAX on a CPU.
Afterwards, run `scripts.store_encoder_points`.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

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

THUMBNAIL_SIDE = 10


class Stage(NamedTuple):
    """A stage after the first.

    Attributes:
        mnist, redrawn, synthetic, non_digits: How many images of each kind an epoch has.
        thumbnail_weight: Of the loss for redrawing a thumbnail from the point. Without that loss
            all 7s fall on one spot, and a taught digit cannot be told from the rest.
    """

    epochs: int
    peak_rate: float
    mnist: int
    redrawn: int
    synthetic: int
    non_digits: int
    thumbnail_weight: float


FIRST_EPOCHS = 28
LATER_STAGES = {
    2: Stage(30, 3e-3, 20_000, 9_000, 16_000, 3_000, 20.0),
    3: Stage(6, 1.5e-3, 36_000, 4_000, 12_000, 2_000, 10.0),
}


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


def learn_drawings(encoder: Any, digits: Digits, stage: Stage, seed: int) -> None:
    """Train further under two heads: ten digits or none, and a thumbnail of the input."""
    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    batch = 128
    pen_copies = redrawn(digits[0])
    image = keras.Input((28, 28))
    point = encoder(image)
    classes = keras.layers.Dense(NOT_A_DIGIT + 1)(keras.layers.Rescaling(8.0)(point))
    model = keras.Model(image, [classes, keras.layers.Dense(THUMBNAIL_SIDE**2)(point)])
    size = stage.mnist + stage.redrawn + stage.synthetic + stage.non_digits
    model.compile(
        _optimizer(stage.peak_rate, stage.epochs * size // batch),
        [_class_loss(), "mean_squared_error"],
        loss_weights=[1.0, stage.thumbnail_weight],
    )
    for epoch in range(stage.epochs):
        strength = _strength(epoch / stage.epochs)
        inputs, labels = _mixed_epoch(digits, pen_copies, stage, strength, rng)
        thumbnails = blurred(inputs, sigma=1.0, step=28 / THUMBNAIL_SIDE) / 255
        targets = [np.eye(NOT_A_DIGIT + 1)[labels], thumbnails.reshape(len(inputs), -1)]
        model.fit(inputs, targets, batch, shuffle=False, verbose=2)


def _mixed_epoch(
    digits: Digits, pen_copies: Pixels, stage: Stage, strength: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return fresh examples of every kind, shuffled. Those that already vary are bent less."""
    images, labels = digits
    plain = rng.choice(len(images), stage.mnist, replace=False)
    copied = rng.choice(len(images), stage.redrawn, replace=False)
    seed = int(rng.integers(2**32))
    styles, style_labels = synthetic_digits(stage.synthetic // len(STYLES), seed)
    others = non_digits(stage.non_digits, rng)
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
    parser.add_argument("--stages", type=int, nargs="*", choices=LATER_STAGES, default=LATER_STAGES)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    (images, labels), _ = load_mnist()
    digits = images[: VALIDATION_ROWS.start], labels[: VALIDATION_ROWS.start]
    if options.start:
        encoder = build_encoder()
        with np.load(options.start) as arrays:
            encoder.set_weights(list(arrays.values()))
    else:
        encoder = learn_mnist(digits, FIRST_EPOCHS, options.seed)
    for number in options.stages:
        learn_drawings(encoder, digits, LATER_STAGES[number], options.seed)
    np.savez_compressed(options.output, *encoder.get_weights())


if __name__ == "__main__":
    main()
