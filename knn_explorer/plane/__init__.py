"""What several pages share about 2D scenes."""
