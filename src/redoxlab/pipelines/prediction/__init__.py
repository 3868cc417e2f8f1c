"""Applies the last complete run's model to a new file."""
