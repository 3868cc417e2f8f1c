"""Splits the rows, and scores how well the chosen model predicts what it has not seen."""
