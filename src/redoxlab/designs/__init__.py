"""Designed experiments: planning, recognising and analysing them, by least squares."""
