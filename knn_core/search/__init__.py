"""Exact search. This is the only place that knows how it is made fast."""

from knn_core.search.index import Index

__all__ = ["Index"]
