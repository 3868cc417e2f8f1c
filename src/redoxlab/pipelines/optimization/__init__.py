"""Finds the best conditions."""
