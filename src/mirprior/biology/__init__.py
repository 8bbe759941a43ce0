"""Expression, patient cohorts, targets and orthologues: look-ups that are never an input of a model."""
