"""The tabs of the pages, one to a module. Each has a `show` function."""
