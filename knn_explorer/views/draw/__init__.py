"""The Draw page: write a digit, and meet its neighbors."""
