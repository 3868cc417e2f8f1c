"""Reads what loggers and potentiostats export."""
