"""From cells as typed to the typed table that models learn from."""
