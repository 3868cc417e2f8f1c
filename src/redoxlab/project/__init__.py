"""The Kedro glue: study loader, run records, hooks and datasets."""
