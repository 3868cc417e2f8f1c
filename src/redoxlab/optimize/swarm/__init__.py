"""The search for an optimum by particle swarms."""
