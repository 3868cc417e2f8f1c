"""Tries candidates of every model on the same folds, and chooses among them."""
