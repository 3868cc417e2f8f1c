"""The search for the best conditions."""
