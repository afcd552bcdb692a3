"""The Neighbors page: kNN on a plane."""
