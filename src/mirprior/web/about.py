"""The pages on the served data and on the accuracy of its rankings."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response

from mirprior.base.errors import InputError
from mirprior.base.result import get_metadata
from mirprior.base.text import replace_surrogates
from mirprior.calibration.bands import STUDY_BANDS
from mirprior.calibration.validation import get_test_years
from mirprior.data.catalog import PUBMED, get_evidence_sources, list_dataset_names
from mirprior.data.mined import open_dataset_store
from mirprior.data.overview import tabulate_sources
from mirprior.queries.evidence.forecast_notes import MIN_VALIDATION_DISEASES, describe_precision
from mirprior.sources.associations import retractions
from mirprior.sources.expression import fantom5, mirmine
from mirprior.sources.reference import disease_genes, mirbase, mirgenedb, mirtarbase
from mirprior.sources.studies import tcga
from mirprior.web.commands import format_page_command
from mirprior.web.dependencies import PredictionDep, ServiceDep, get_timeout
from mirprior.web.rendering import render_page, to_rows
from mirprior.web.service import COMPARED_MODELS, NotReadyError

_BIOLOGY_MODULES = (tcga, fantom5, mirmine, mirgenedb, mirtarbase, disease_genes)
router = APIRouter(include_in_schema=False)


@router.get("/accuracy")
async def show_accuracy(request: Request, service: ServiceDep, prediction: PredictionDep) -> Response:
    """Show the calibration's precision at 10, as each ranking states it, even while the evaluation is running."""
    bands = [prediction.calibration.get_precision(min_count) for min_count in reversed(STUDY_BANDS.values())]
    bands = [band for band in bands if band.disease_count >= MIN_VALIDATION_DISEASES]
    evaluation: dict[str, Any] = {"rows": [], "pending": None, "error": None}
    try:
        evaluation["rows"] = to_rows(await service.get_evaluation(get_timeout(request)))
    except NotReadyError as pending:
        evaluation["pending"] = pending
    except InputError as error:
        evaluation["error"] = error.note
    model_options = [argument for name in COMPARED_MODELS for argument in ("--model", name)]
    return render_page(
        request,
        "accuracy.html",
        202 if evaluation["pending"] else 200,
        **evaluation,
        bands=bands,
        precision_note=describe_precision(bands[0]) if bands else None,
        test_years=get_test_years(service.data),
        model_name=prediction.model_name,
        command=format_page_command(request, ["evaluate", "--protocol", service.protocol, *model_options]),
    )


@router.get("/data")
def show_sources(request: Request, service: ServiceDep) -> Response:
    names = [source.lower() for source in service.sources if source.lower() in list_dataset_names()]
    user_files = [replace_surrogates(Path(source).name) for source in service.sources if source.lower() not in names]
    active_sources = {source.name for source in get_evidence_sources(names)}
    active_sources |= {source.name for source in (mirbase.SOURCE, retractions.SOURCE) if source.is_present}
    if store := open_dataset_store(service.data):
        active_sources.add(PUBMED)
    table = tabulate_sources()
    return render_page(
        request,
        "data.html",
        rows=to_rows(table),
        metadata=get_metadata(table),
        active_sources=active_sources,
        user_files=user_files,
        pubmed=store and store.state,
        biology_sources={module.SOURCE.name for module in _BIOLOGY_MODULES},
    )
