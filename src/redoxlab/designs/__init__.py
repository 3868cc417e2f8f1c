"""Plans, recognises and analyses designed experiments, by least squares."""
