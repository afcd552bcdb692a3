"""Sentences and photos as vectors, from pretrained models. Nothing downloads at import."""

from knn_core.embeddings.photo_model import PhotoModel, embed_photos
from knn_core.embeddings.text_model import TextModel, embed_texts

__all__ = ["PhotoModel", "TextModel", "embed_photos", "embed_texts"]
