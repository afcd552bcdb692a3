"""The Dimensions page: the curse of dimensionality."""
