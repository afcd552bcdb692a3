"""The MNIST page: every test image with its prediction."""
