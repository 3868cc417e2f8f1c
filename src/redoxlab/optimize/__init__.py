"""Searches for the best conditions."""
