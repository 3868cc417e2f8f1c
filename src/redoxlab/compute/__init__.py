"""Queues and caches tasks, and runs them on local cores or on Dask."""
