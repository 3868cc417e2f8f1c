"""Describes what was measured, with no model: rates, comparisons, polarisation and cycles."""
