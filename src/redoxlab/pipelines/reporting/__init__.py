"""Explains the chosen models, draws the figures and writes the report."""
