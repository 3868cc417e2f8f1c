"""Tells from the settings of its runs which design a table is."""
