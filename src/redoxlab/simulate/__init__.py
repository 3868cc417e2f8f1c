"""Generates the bundled simulated tables from seeds. Nothing here is a measurement."""
