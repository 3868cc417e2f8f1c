"""Holds the Kedro glue: study loader, run records, hooks and datasets."""
