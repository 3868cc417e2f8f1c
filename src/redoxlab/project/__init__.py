"""Keeps a study on the disk: its file and the edits to it, its runs, and their Kedro datasets."""
