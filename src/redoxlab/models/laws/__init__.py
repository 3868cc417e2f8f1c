"""Applies what electrochemistry knows, and no model need learn: rig size, no current, Faraday."""
