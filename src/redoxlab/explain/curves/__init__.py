"""Rate constants of removal curves, and the analysis of polarisation curves."""
