"""Gives results as tables and plain values, for the files and the page."""
