"""The Lab page: students check a kNN of their own."""
