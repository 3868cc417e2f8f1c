"""Explain the chosen models, draw the figures and write the report."""
