"""Regressors that no library offers in the form needed. They follow scikit-learn's interface."""
