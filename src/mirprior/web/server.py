"""The HTTP server."""

import ipaddress
import socket
import sys

import uvicorn

from mirprior.base.errors import UnavailableError
from mirprior.base.notes import Option
from mirprior.base.threads import limit_blas_threads
from mirprior.web.app import LOOPBACK_HOSTS, create_app
from mirprior.web.service import Service


def run_server(service: Service, host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        hint = t"Choose another {Option('port')} or {Option('host')}."
        raise UnavailableError(t"Cannot listen on {host}, port {port}: {error.strerror}. {hint}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    ip_address, port = listener.getsockname()[:2]
    app = create_app(service, (*LOOPBACK_HOSTS, host) if ipaddress.ip_address(ip_address).is_loopback else ("*",))
    url_host = f"[{ip_address}]" if family == socket.AF_INET6 else ip_address
    print(f"Serving {service.data.name} at http://{url_host}:{port}/ (Ctrl-C stops it)", file=sys.stderr, flush=True)
    # No access log: the URL of a shared triage contains the user's miRNAs.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=3)
    with limit_blas_threads():
        uvicorn.Server(config).run([listener])
