"""`Prediction`: a fitted model with a method for each registered query."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import MISSING
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mirprior.data.catalog import DEFAULT_DATA, DataSource, load
from mirprior.data.entity_index import EntityIndex
from mirprior.literature.search import needs_search, search_disease
from mirprior.models.interface import Model
from mirprior.names.diseases import Disease
from mirprior.prediction.fitted_model import FittedModel
from mirprior.prediction.persistence import read_snapshot
from mirprior.queries.all_pairs import list_all_pairs
from mirprior.queries.context import QueryContext
from mirprior.queries.parameters import DEFAULT_ALPHA, DiseaseQuery, Parameter, Query, build_query
from mirprior.queries.registry import QUERIES, QuerySpec, run_handler
lazy from mirprior.queries.evidence.types import validate_type
lazy from mirprior.queries.inputs.identity import resolve_subject
lazy from mirprior.tables.results import ListSource


class Prediction(FittedModel):
    """A model's scores on one data set. Each query is a method that returns a DataFrame.

    Attributes
    ----------
    data : Dataset
        The evidence that the model was fitted on.
    scores, probabilities : numpy.ndarray
        Shape (miRNAs, diseases). A known pair has the probability 1.
    type_scores : numpy.ndarray
        Shape (miRNAs, diseases, types).
    """

    def __repr__(self) -> str:
        return f"<Prediction by {self.model_name} on {self.data.name}>"

    @property
    def context(self) -> QueryContext:
        """A new context, which reads the PubMed store as it is now."""
        return QueryContext(self)

    def run_query(self, query: Query) -> pd.DataFrame:
        if disease := find_disease_to_search(self.index, query):
            search_disease(disease)
        return run_handler(self.context, query)

    def to_frame(self) -> pd.DataFrame:
        """Score every pair.

        Returns
        -------
        pandas.DataFrame
            A row for each pair, by disease, and in descending order of score within each.
        """
        return list_all_pairs(self.context)

    if TYPE_CHECKING:

        def __getattr__(self, query_name: str) -> Callable[..., pd.DataFrame]: ...


def find_disease_to_search(index: EntityIndex, query: Query) -> Disease | None:
    """Return the disease that PubMed is to be searched for before `query` runs on the data of `index`."""
    if not isinstance(query, DiseaseQuery) or query.no_update or not index.data.is_updatable:
        return None
    disease = index.resolve_disease(query.disease).disease
    if not needs_search(disease):
        return None
    # A search may take minutes, so an error in the query is raised before it.
    for parameter in query.get_parameters():
        value = getattr(query, parameter.name)
        if parameter.is_file and isinstance(value, str | PathLike) and not Path(value).expanduser().exists():
            return None  # The handler reports it. Reading it here would consume a pipe.
        if parameter.name == "type":
            validate_type(index.data, value)
        elif parameter.name == "mirna":
            resolve_subject(value, index)
    return disease


def _build_method(spec: QuerySpec) -> Callable[..., pd.DataFrame]:
    """Return the method for `spec`, with the signature and docstring of its parameters and their switches."""
    parameters, positional = {}, spec.positional.split()
    for parameter in spec.query_type.get_parameters():
        parameters[parameter.name] = parameter
        for name, help in parameter.switches.values():
            parameters[name] = Parameter(help, False, annotation=bool)
    arguments, lines = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)], []
    for name in dict.fromkeys([*positional, *parameters]):
        parameter, default = parameters[name], parameters[name].default
        if default is MISSING:  # After an argument with a default, `Query` reports that it is missing.
            default = None if arguments[-1].default is not inspect.Parameter.empty else inspect.Parameter.empty
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if name in positional else inspect.Parameter.KEYWORD_ONLY
        arguments.append(inspect.Parameter(name, kind, default=default, annotation=parameter.annotation))
        lines += [name, f"    {parameter.help}{' None shows all.' * (name == 'top')}"]
    signature = inspect.Signature(arguments, return_annotation=pd.DataFrame)

    def run_query(*args: Any, **kwargs: Any) -> pd.DataFrame:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.arguments.pop("self").run_query(build_query(spec.query_type, bound.arguments))

    returns = ["", "Returns", "-------", "pandas.DataFrame", f"    The rows of `mirprior {spec.name}`."]
    run_query.__doc__ = "\n".join([str(spec.query_type.__doc__), "", "Parameters", "----------", *lines, *returns])
    run_query.__name__, run_query.__qualname__ = spec.name, f"Prediction.{spec.name}"
    run_query.__signature__ = signature  # type: ignore[attr-defined]
    return run_query


for _spec in QUERIES:
    setattr(Prediction, _spec.name, _build_method(_spec))


def fit(
    data: DataSource | Sequence[DataSource] = DEFAULT_DATA,
    model: str | Model = "default",
    seed: int = 0,
    cache: bool = True,
) -> Prediction:
    """Fit a model.

    Parameters
    ----------
    data
        A data set's name, a path, a DataFrame or a `Dataset`, or a sequence of them to pool.
    model
        A model's name, with any settings (`drmda:kernel=rbf`), or an object with a method `fit(data)`.
    seed
        For everything random.
    cache
        Whether a named model's fit is cached on disk, by its data, settings and code.

    Returns
    -------
    Prediction
        The fitted model.
    """
    prediction = Prediction(load(data), model, seed, cache)
    # The caller waits, and any error is raised, here rather than in the first query.
    _ = prediction.state if prediction.has_added_rows or prediction.fitter.scores_on_demand else prediction.fit
    return prediction


def enrich(
    source: ListSource,
    background: ListSource | None = None,
    data: DataSource | Sequence[DataSource] = DEFAULT_DATA,
    alpha: float = DEFAULT_ALPHA,
    **options: Any,
) -> pd.DataFrame:
    """Test each disease for more papers on the list's miRNAs than on equally studied miRNAs of the background.

    Parameters
    ----------
    source
        A list of miRNAs or a results table, as a path, a DataFrame or the names themselves.
    background
        All miRNAs that were measured. By default, all rows of a results table, or else all of `data`.
    data
        The evidence, as for `load`. No model is fitted.
    alpha
        In a results table, the list is the rows whose p-value is below this.
    **options
        The other parameters of `Prediction.enrich`, such as `min_fold_change`.

    Returns
    -------
    pandas.DataFrame
        A row for each disease that shares a miRNA with the list, in descending order of `z_score`. `weighted_fdr` is
        its Benjamini-Hochberg FDR.
    """
    return Prediction(load(data)).enrich(source, background=background, alpha=alpha, **options)


def load_prediction(path: str | PathLike[str]) -> Prediction:
    """Open a saved prediction.

    Parameters
    ----------
    path
        A file that `Prediction.save` or `mirprior predict` wrote, in this or any earlier release.

    Returns
    -------
    Prediction
        With the saved data, scores and calibration.
    """
    saved = read_snapshot(Path(path))
    return Prediction(saved.data, saved.model_name, saved.seed, saved=saved)
