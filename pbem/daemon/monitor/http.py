"""The HTTP server for `/healthz` and `/metrics`."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from pbem.daemon.monitor.liveness import Liveness
from pbem.daemon.monitor.metrics import SiteCollector
from pbem.errors import OperatorError
from pbem.mail.transport.endpoint import Endpoint, describe

_METRICS = "text/plain; version=0.0.4"
_STOP_TIMEOUT = 2.0


@contextmanager
def http_server(endpoint: Endpoint, liveness: Liveness) -> Iterator[Callable[[], None]]:
    """Takes the port at once, and gives the function that starts answering on it."""
    config = uvicorn.Config(
        _application(liveness),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        headers=[("Cache-Control", "no-store")],
    )
    server = uvicorn.Server(config)
    with _listen(endpoint) as listening:
        thread = threading.Thread(target=server.run, args=[[listening]], name="http", daemon=True)
        try:
            yield thread.start
        finally:
            server.should_exit = True
            if thread.is_alive():
                thread.join(_STOP_TIMEOUT)


def _application(liveness: Liveness) -> Starlette:
    registry = CollectorRegistry()
    registry.register(SiteCollector(liveness))
    ProcessCollector(namespace="pbem", registry=registry)

    def healthz(_: Request) -> Response:
        if problems := liveness.problems():
            text = "".join(f"{part}: {problem}\n" for part, problem in problems.items())
            return PlainTextResponse(text.encode(errors="replace"), 503)
        return PlainTextResponse("ok\n")

    def metrics(_: Request) -> Response:
        return Response(generate_latest(registry), media_type=_METRICS)

    return Starlette(routes=[Route("/healthz", healthz), Route("/metrics", metrics)])


def _listen(endpoint: Endpoint) -> socket.socket:
    """Bound here, because uvicorn would only log a failure, on its own thread."""
    ipv6 = ":" in endpoint.host
    family = socket.AF_INET6 if ipv6 else socket.AF_INET
    try:
        return socket.create_server(
            (endpoint.host, endpoint.port), family=family, dualstack_ipv6=ipv6
        )
    except (OSError, ValueError) as error:  # ValueError: this machine has no IPv6
        raise OperatorError(
            f"http: {endpoint} cannot be opened: {describe(error)}. Is another pbem serve running?"
        ) from None
