"""The Limits page: where pixel distance fails."""
