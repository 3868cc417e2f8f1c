"""Polynomials in coded factors, fitted by least squares: the models of designed experiments."""
