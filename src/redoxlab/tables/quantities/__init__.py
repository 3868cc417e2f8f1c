"""Computes what follows from a row: charge, energy, efficiencies and a fuel cell's output."""
