"""Each function draws figures from plain data. `drawing` says which ones a run gets."""
