"""Holds the catalog's dataset types."""
