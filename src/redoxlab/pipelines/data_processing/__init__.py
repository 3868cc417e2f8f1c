"""Turns the user's file into a clean table and its splits."""
