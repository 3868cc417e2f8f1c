"""What is learned from the training rows before a model sees them."""
