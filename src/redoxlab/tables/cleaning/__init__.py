"""Turns cells as typed into the typed table that models learn from."""
