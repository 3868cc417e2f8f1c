"""Reads and cleans tables, and finds the runs in them."""
