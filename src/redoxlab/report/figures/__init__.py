"""Draws figures, each by a function that takes plain data and returns `Chart`s.

`drawing` lists those of a model, `measured` those that need none, and `rendering` draws both.
"""
