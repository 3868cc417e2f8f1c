"""Prepares rows, searches the zoo of models, validates the winner and holds it once fitted."""
