"""Reads a user's files into one long table, and cleans it."""
