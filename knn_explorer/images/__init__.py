"""What several pages share about image sets."""
