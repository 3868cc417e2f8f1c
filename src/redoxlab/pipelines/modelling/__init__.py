"""Tune the zoo, choose a model, and fit it on all rows."""
