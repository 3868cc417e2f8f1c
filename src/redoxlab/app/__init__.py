"""Serves local pages that write study files, start `kedro run`, and show what it stored."""
