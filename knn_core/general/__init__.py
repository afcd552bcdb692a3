"""Search on whatever scikit-learn takes: any metric, sparse rows, or distances given outright."""
