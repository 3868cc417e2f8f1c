"""Find the best conditions."""
