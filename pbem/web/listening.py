"""An HTTP server on a thread, whose clients can never take the files that mail needs."""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from pbem.errors import OperatorError
from pbem.mail.transport.endpoint import Endpoint, describe

MOST_CONNECTIONS = 600
LONGEST_CONNECTION = 60.0
_BACKLOG = 128
_STOP_TIMEOUT = 2.0
_PROXIES = "127.0.0.0/8,::1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"
"""Those whose `X-Forwarded-For` is believed. In a container, the proxy is not on loopback."""


class _Bounded(H11Protocol):
    """Uvicorn itself would keep any number of silent connections for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        is_one_too_many = len(self.connections) > MOST_CONNECTIONS
        lasts = 0 if is_one_too_many else LONGEST_CONNECTION
        self._end = self.loop.call_later(lasts, transport.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._end.cancel()
        super().connection_lost(exc)


@contextmanager
def listening(setting: str, endpoint: Endpoint, app: ASGIApp) -> Iterator[int]:
    """Gives the port. `setting` is what an error calls the endpoint."""
    config = uvicorn.Config(
        app,
        http=_Bounded,
        lifespan="off",
        ws="none",
        backlog=_BACKLOG,
        forwarded_allow_ips=_PROXIES,
        log_config=None,
        access_log=False,
        server_header=False,
        headers=[("Connection", "close")],
    )
    server = uvicorn.Server(config)
    ipv6 = ":" in endpoint.host
    address, family = (endpoint.host, endpoint.port), socket.AF_INET6 if ipv6 else socket.AF_INET
    try:  # here, because uvicorn would only log a failure, on its own thread
        bound = socket.create_server(address, family=family, dualstack_ipv6=ipv6)
    except (OSError, ValueError) as error:  # ValueError: this machine has no IPv6
        raise OperatorError(
            f"{setting}: {endpoint} cannot be opened: {describe(error)}. Is another pbem running?"
        ) from None
    with bound:
        thread = threading.Thread(target=server.run, args=[[bound]], name=setting, daemon=True)
        thread.start()
        try:
            yield bound.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join(_STOP_TIMEOUT)
