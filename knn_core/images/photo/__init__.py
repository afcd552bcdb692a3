"""From a photo or scan to images like those of MNIST."""
