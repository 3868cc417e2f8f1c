"""The zoo, its preprocessing, search and validation, and the fitted model."""
