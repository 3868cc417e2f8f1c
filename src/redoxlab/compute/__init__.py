"""The task queue, its cache, and where tasks run: on local cores or on Dask."""
