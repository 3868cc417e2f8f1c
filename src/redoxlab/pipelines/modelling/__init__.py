"""Tunes the zoo, chooses a model, and fits it on all rows."""
