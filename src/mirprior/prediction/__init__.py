"""Fitting, scoring and persistence of a model on one data set."""
