"""Holds a module for each screen."""
