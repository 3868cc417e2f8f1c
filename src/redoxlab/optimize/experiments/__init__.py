"""Chooses the next experiments by expected improvement, from the table and no trained model."""
