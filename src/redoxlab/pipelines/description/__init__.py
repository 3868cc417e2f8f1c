"""From the user's files to the tables, tests and figures of what was measured."""
