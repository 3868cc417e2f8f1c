"""Explains what the table holds and what drives a fitted model."""
