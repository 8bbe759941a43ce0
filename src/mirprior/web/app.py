"""The ASGI application: its routes, exception handlers and middleware."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mirprior.base.errors import InputError
from mirprior.base.version import __version__
from mirprior.web import about, api, errors, pages, workspace
from mirprior.web.rendering import get_environment
from mirprior.web.service import Service
from mirprior.web.submission import MAX_UPLOAD_BYTES

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(service: Service, allowed_hosts: Sequence[str] = LOOPBACK_HOSTS) -> FastAPI:
    """Return the application. It accepts only a Host header in `allowed_hosts`, which prevents DNS rebinding."""

    @asynccontextmanager
    async def run_lifespan(_: FastAPI) -> AsyncIterator[None]:
        preparation = asyncio.create_task(_prepare_service(service))
        yield
        preparation.cancel()

    # The interactive documentation would load scripts from another origin.
    app = FastAPI(title="mirprior", version=__version__, docs_url=None, redoc_url=None, lifespan=run_lifespan)
    app.state.service = service
    for module in (pages, workspace, about, api):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(packages=[("mirprior.web", "static")]))
    stylesheet = get_environment().get_template("site.css").render()
    app.add_api_route("/site.css", lambda: Response(stylesheet, media_type="text/css"), include_in_schema=False)
    for error_type in errors.HANDLED_ERRORS:
        app.add_exception_handler(error_type, errors.handle_error)
    app.add_middleware(SecurityMiddleware)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(allowed_hosts))
    return app


async def _prepare_service(service: Service) -> None:
    """Compile the most requested page and fit the default model before the first request."""
    for template in ("layout.html", "widgets.html", "disease.html"):
        get_environment().get_template(template)
    with suppress(InputError):
        await service.get_prediction(None, timeout=None)


class SecurityMiddleware:
    """Rejects an oversized request body before it is read, and adds the security headers to every response."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        # The response to any of these may contain a user's list.
        is_private = scope["method"] == "POST" or "/triage" in scope["path"] or b"names=" in scope["query_string"]

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS | ({"Cache-Control": "no-store"} if is_private else {}))
            await send(message)

        request, app = Request(scope), self._app
        if "transfer-encoding" in request.headers:
            app = await errors.handle_error(request, HTTPException(411, "Send the body with a Content-Length."))
        elif int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
            detail = f"An upload may have {MAX_UPLOAD_BYTES // 10**6} MB. Use `mirprior triage` for a larger file."
            app = await errors.handle_error(request, HTTPException(413, detail))
        await app(scope, receive, send_with_headers)
