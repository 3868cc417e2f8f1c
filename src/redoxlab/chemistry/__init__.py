"""Holds plain formulas and physical limits."""
