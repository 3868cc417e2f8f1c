"""Says what each column means. This is the one place that guesses it; all the rest asks."""
