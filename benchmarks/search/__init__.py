"""Times exact search beside its peers. Run `python -m benchmarks.search`."""
