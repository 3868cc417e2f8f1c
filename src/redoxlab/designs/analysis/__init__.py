"""Gives what a reviewer expects of an equation: its tests, its effects and its shape."""
