"""The Room page: a teacher runs a room, and students join it."""
