"""The math behind each lesson of the app, one lesson to a module."""
