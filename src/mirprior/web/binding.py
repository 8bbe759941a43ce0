"""Conversion between a query and the parameters of a URL or form, generated from the query's definition."""

import inspect
from collections.abc import Callable
from dataclasses import MISSING
from typing import Annotated, Any

import fastapi

from mirprior.base.limits import MAX_NAME_LENGTH
from mirprior.queries.parameters import Query, build_query
from mirprior.web.dependencies import get_timeout


def bind_query(query_type: type[Query], location: Callable[..., Any] = fastapi.Query) -> Any:
    """Return a FastAPI dependency that builds the query from the URL, or from another `location` such as `Form`.

    A list or table is a separate `Submission`, so a required one starts empty. The dependency also waits for the
    PubMed search that the query needs.
    """
    arguments = [inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY, annotation=fastapi.Request)]
    parameters = [parameter for parameter in query_type.get_parameters() if not parameter.is_file]
    sources = {item.name: () for item in query_type.get_parameters() if item.is_file and item.default is MISSING}
    for parameter in parameters:
        default = parameter.default if parameter.web_default is MISSING else parameter.web_default
        limits: dict[str, Any] = {"ge": parameter.minimum, "le": parameter.maximum}
        if parameter.annotation in (str, str | None):
            limits = {"min_length": int(default is MISSING), "max_length": MAX_NAME_LENGTH}
        default = inspect.Parameter.empty if default is MISSING else default
        fields = {parameter.name: location(alias=parameter.web_name, description=parameter.help, **limits)}
        if parameter.form_name:
            fields[parameter.form_name] = location(include_in_schema=False, **limits)
        for name, field in fields.items():
            annotation = Annotated[parameter.annotation, field]  # type: ignore[name-defined]
            arguments.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            )

    switches = [switch for parameter in parameters for switch in parameter.switches.values()]
    for name, help in switches:
        annotation = Annotated[bool, location(description=help)]  # type: ignore[misc]
        arguments.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=annotation))

    async def read_query(request: fastapi.Request, **inputs: Any) -> Query:
        values = {item.name: inputs.get(item.form_name) or inputs[item.name] for item in parameters}
        values = {name: None if value == "" else value for name, value in values.items()}  # A form sends empty inputs.
        query = build_query(query_type, values | sources | {name: inputs[name] for name, _ in switches})
        await request.app.state.service.wait_for_search(query, get_timeout(request))
        return query

    read_query.__signature__ = inspect.Signature(arguments)  # type: ignore[attr-defined]
    return fastapi.Depends(read_query)


def to_url_parameters(query: Query) -> dict[str, Any]:
    return {
        parameter.web_name or parameter.name: value
        for parameter in query.get_parameters()
        if not parameter.is_file and (value := getattr(query, parameter.name)) not in (None, parameter.default)
    }
