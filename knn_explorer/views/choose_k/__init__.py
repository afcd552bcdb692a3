"""The Choose k page: error against k."""
