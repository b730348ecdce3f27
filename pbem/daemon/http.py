"""`/healthz` and `/metrics`."""

import socket
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pbem.daemon.health import BUDGET, INBOX, RELAY
from pbem.daemon.vitals import Vitals
from pbem.errors import OperatorError
from pbem.mail.endpoint import Endpoint, describe
from pbem.operate.figures import release

_TEXT = "text/plain; charset=utf-8"
_METRICS = "text/plain; version=0.0.4; charset=utf-8"


class Monitor(ThreadingTCPServer):
    """A context manager. The port is taken at once, and answers from `start` on."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, endpoint: Endpoint, vitals: Vitals) -> None:
        self.vitals = vitals
        self.registry = CollectorRegistry()
        self.registry.register(_SiteCollector(vitals))
        ProcessCollector(namespace="pbem", registry=self.registry)
        self._thread = threading.Thread(target=self.serve_forever, name="http", daemon=True)
        self.address_family = socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET
        try:
            super().__init__((endpoint.host, endpoint.port), _Handler)
        except OSError as error:
            raise OperatorError(
                f"http: {endpoint} cannot be opened: {describe(error)}. "
                "Is another pbem serve running?"
            ) from None

    def start(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        if self._thread.is_alive():
            self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A caller that hangs up is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: Monitor
    timeout = 10

    def do_GET(self) -> None:
        status, media_type, body = self._answer(self.path.partition("?")[0])
        self.send_response_only(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_HEAD(self) -> None:
        self.do_GET()

    def _answer(self, path: str) -> tuple[HTTPStatus, str, bytes]:
        if path == "/metrics":
            return HTTPStatus.OK, _METRICS, generate_latest(self.server.registry)
        if path != "/healthz":
            return HTTPStatus.NOT_FOUND, _TEXT, b"There are /healthz and /metrics.\n"
        problems = self.server.vitals.problems()
        if not problems:
            return HTTPStatus.OK, _TEXT, b"ok\n"
        text = "".join(f"{part}: {problem}\n" for part, problem in problems.items())
        return HTTPStatus.SERVICE_UNAVAILABLE, _TEXT, text.encode(errors="replace")

    def log_message(self, format: str, *args: Any) -> None:
        """A scraper would fill the journal."""


class _SiteCollector(Collector):
    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals

    def collect(self) -> Iterator[Metric]:
        problems, figures = self._vitals.problems(), self._vitals.figures()
        parts = dict.fromkeys([INBOX, RELAY, BUDGET, *problems])
        yield _gauge("build_info", "The release.", {(release(),): 1}, "version")
        yield _gauge("healthy", "1 if /healthz passes.", int(not problems))
        troubled = {(part,): int(part in problems) for part in parts}
        yield _gauge("trouble", "1 for each part that is out of order.", troubled, "part")
        if figures is None:
            return
        waiting = {(name,): queue.waiting for name, queue in figures.queues.items()}
        waited = {(name,): queue.oldest_seconds for name, queue in figures.queues.items()}
        tables = {
            (game, status): number
            for game, by_status in figures.tables.items()
            for status, number in by_status.items()
        }
        yield _gauge("queue_waiting", "Items in each queue.", waiting, "queue")
        yield _gauge("queue_oldest_seconds", "How long the oldest has waited.", waited, "queue")
        yield _gauge("tables", "Tables, by game and status.", tables, "game", "status")
        yield _gauge("people", "People who have proved their address.", figures.people)
        yield _gauge("mail_received_last_day", "Mail received in 24 hours.", figures.received)
        yield _gauge("mail_sent_last_day", "Mail sent in 24 hours.", figures.sent)
        yield _gauge("mail_set_aside", "Mail that the server failed on.", figures.set_aside)


def _gauge(name: str, meaning: str, values: float | dict[Any, Any], *labels: str) -> Metric:
    gauge = GaugeMetricFamily(f"pbem_{name}", meaning, labels=labels)
    for label_values, value in (values if isinstance(values, dict) else {(): values}).items():
        gauge.add_metric(label_values, value)
    return gauge
