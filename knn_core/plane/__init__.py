"""kNN in two dimensions, where it can be drawn: scenes, edits, balls and decision regions."""
