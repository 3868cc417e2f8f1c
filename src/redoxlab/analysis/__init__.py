"""Offers the stages as plain calls, and the library on top. The Kedro nodes call the same."""

import warnings

# pooch, Optuna and shap import this, which in a notebook asks for widgets that we never use.
with warnings.catch_warnings(action="ignore"):
    import tqdm.auto  # noqa: F401
