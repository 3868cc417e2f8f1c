"""Finds what is impossible or looks wrong in a table."""
