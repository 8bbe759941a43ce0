"""Validation fits, and the calibration of scores to probabilities."""
