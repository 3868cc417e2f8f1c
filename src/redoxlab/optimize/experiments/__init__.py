"""The next experiments, by expected improvement. They need the table, but no trained model."""
