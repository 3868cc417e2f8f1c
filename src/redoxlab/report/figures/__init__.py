"""Draws figures, each by a function of plain data. `drawing` says which ones a run gets."""
