"""Turns sheets as a lab keeps them into one long table, with a row for each measurement."""
