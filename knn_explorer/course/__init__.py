"""The course: its stops, the lesson bar and the prose."""
