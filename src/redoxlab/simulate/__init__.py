"""Seeded generators of the bundled simulated tables. Nothing here is a measurement."""
