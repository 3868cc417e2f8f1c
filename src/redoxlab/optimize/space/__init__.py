"""What may be searched and what is wanted: parameters, contexts, objectives, constraints."""
