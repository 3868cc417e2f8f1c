"""Kedro wiring and thin nodes, one folder for each pipeline."""
