"""Offers the library, whose calls run the functions of `pipelines/*/nodes.py` without Kedro."""

import warnings

# pooch and Optuna import this, which in a notebook asks for widgets that we never use.
with warnings.catch_warnings(action="ignore"):
    import tqdm.auto  # noqa: F401
