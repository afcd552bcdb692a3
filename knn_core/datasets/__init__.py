"""Data to learn from: 2D scenes and image sets."""
