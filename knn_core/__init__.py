"""Exact k-nearest neighbors that can explain itself. Arrays go in and arrays come out."""

from knn_core.basics import distance, find_nearest_neighbors, knn_predict, majority_vote
from knn_core.datasets.mnist import load_mnist
from knn_core.estimators import KNNClassifier, KNNRegressor
from knn_core.evaluation import accuracy_by_k
from knn_core.explanation import Explanation
from knn_core.images import ImageKNN, read_drawing, read_picture
from knn_core.tables import read_table

__all__ = [
    "Explanation",
    "ImageKNN",
    "KNNClassifier",
    "KNNRegressor",
    "accuracy_by_k",
    "distance",
    "find_nearest_neighbors",
    "knn_predict",
    "load_mnist",
    "majority_vote",
    "read_drawing",
    "read_picture",
    "read_table",
]
