"""Turns the user's files into the tables, tests and figures of what was measured."""
