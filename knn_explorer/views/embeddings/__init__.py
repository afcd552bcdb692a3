"""Embeddings: the same search and the same vote, in two representations."""
