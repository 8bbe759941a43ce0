"""The FastAPI dependencies that pages and endpoints share."""

from typing import Annotated, Literal

from fastapi import Depends, Query, Request

from mirprior.base.limits import MAX_NAME_LENGTH
from mirprior.queries.prediction import Prediction
from mirprior.web.service import Service

_PAGE_TIMEOUT_SECONDS = 0.7
_API_TIMEOUT_SECONDS = 60.0


async def get_service(request: Request) -> Service:
    return request.app.state.service


def get_timeout(request: Request) -> float | None:
    """Return the seconds to wait for a background task. A page soon shows progress, and a POST cannot be repeated."""
    if request.method == "POST":
        return None
    return _API_TIMEOUT_SECONDS if request.scope["path"].startswith("/api/") else _PAGE_TIMEOUT_SECONDS


async def get_prediction(request: Request, model: str | None = None) -> Prediction:
    return await request.app.state.service.get_prediction(model, get_timeout(request))


Name = Annotated[str, Query(min_length=1, max_length=MAX_NAME_LENGTH)]
FileFormat = Literal["json", "tsv", "csv", "xlsx", "html", "svg", "png"]
ServiceDep = Annotated[Service, Depends(get_service)]
PredictionDep = Annotated[Prediction, Depends(get_prediction)]
