"""Holds Kedro's wiring and thin nodes, in one folder for each pipeline."""
