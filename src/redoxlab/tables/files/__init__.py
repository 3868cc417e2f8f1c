"""From a file or a DataFrame to a grid of cells."""
