"""Measurements of speed, accuracy and load. Each module is one command."""
