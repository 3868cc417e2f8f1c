"""Splits, scores, and how well the chosen model predicts what it has not seen."""
