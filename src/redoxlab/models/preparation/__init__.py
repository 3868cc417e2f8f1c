"""Learns from the training rows how to prepare them, before a model sees them."""
