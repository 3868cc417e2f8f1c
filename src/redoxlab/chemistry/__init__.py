"""Plain formulas and physical limits."""
