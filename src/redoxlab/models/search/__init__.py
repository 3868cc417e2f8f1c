"""Try candidates of every model on the same folds, and choose among them."""
