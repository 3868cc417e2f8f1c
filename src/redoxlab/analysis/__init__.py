"""The stages as plain calls, and the library on top of them. The Kedro nodes call the same."""
