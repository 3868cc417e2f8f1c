"""How far a prediction can be trusted: its interval, the domain and a posterior."""
