"""What follows from a row by formula: charge, energy, efficiencies and a fuel cell's output."""
