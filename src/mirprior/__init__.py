"""Which microRNAs to test next for a disease, by which kind of evidence, and why."""

# The imports are lazy, so that `mirprior --help` does not load NumPy or pandas.
from mirprior.base.errors import InputError
from mirprior.base.notes import Note
from mirprior.base.version import __version__
lazy from mirprior.data.catalog import load
lazy from mirprior.data.dataset import Dataset
lazy from mirprior.evaluation.results import Evaluation
lazy from mirprior.evaluation.runner import evaluate, export_folds
lazy from mirprior.literature.extract import extract
lazy from mirprior.models.interface import Fit
lazy from mirprior.queries.prediction import Prediction, enrich, fit, load_prediction
lazy from mirprior.queries.resolve import resolve_diseases, resolve_mirnas
lazy from mirprior.report.export import export
lazy from mirprior.report.plots import plot

__all__ = [
    "Dataset", "Evaluation", "Fit", "InputError", "Note", "Prediction", "__version__", "enrich", "evaluate", "export",
    "export_folds", "extract", "fit", "load", "load_prediction", "plot", "resolve_diseases", "resolve_mirnas",
]  # fmt: skip
