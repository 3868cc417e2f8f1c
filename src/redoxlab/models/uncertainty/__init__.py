"""Tells how far a prediction can be trusted, by its interval, the domain and a posterior."""
