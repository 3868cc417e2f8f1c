"""What electrochemistry knows, and a model need not learn: the rig's size, no current, Faraday."""
