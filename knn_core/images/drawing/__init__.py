"""From pen strokes to images like those of MNIST."""
