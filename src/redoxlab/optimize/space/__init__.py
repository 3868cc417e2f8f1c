"""Defines what may be searched and what is wanted: parameters, contexts, objectives, limits."""
