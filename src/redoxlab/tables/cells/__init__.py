"""Reads what one cell says: a number with its unit, a label, or a limit of the method."""
