"""Finds where the table stands in a grid: its header, its rows, and what is neither."""
