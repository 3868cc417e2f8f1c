"""Provides scikit-learn style regressors that no library offers in the form needed."""
