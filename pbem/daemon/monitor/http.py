"""`/healthz` and `/metrics`."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy.exc import SQLAlchemyError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from pbem.daemon.monitor.liveness import Liveness
from pbem.health.figures import read_figures
from pbem.health.parts import BUDGET, DELIVERY, INBOX, LISTENER, RELAY

_METRICS = "text/plain; version=0.0.4"
_UNCACHED = {"Cache-Control": "no-store"}


def monitor(liveness: Liveness) -> Starlette:
    registry = CollectorRegistry()
    registry.register(_SiteCollector(liveness))
    ProcessCollector(namespace="pbem", registry=registry)

    def healthz(_: Request) -> Response:
        if problems := liveness.problems():
            text = "".join(f"{part}: {problem}\n" for part, problem in problems.items())
            return PlainTextResponse(text.encode(errors="replace"), 503, _UNCACHED)
        return PlainTextResponse("ok\n", headers=_UNCACHED)

    def metrics(_: Request) -> Response:
        return Response(generate_latest(registry), headers=_UNCACHED, media_type=_METRICS)

    return Starlette(routes=[Route("/healthz", healthz), Route("/metrics", metrics)])


@dataclass(eq=False)
class _SiteCollector(Collector):
    liveness: Liveness

    def collect(self) -> Iterator[Metric]:
        problems, referee = self.liveness.problems(), self.liveness.daemon.referee
        parts = dict.fromkeys([INBOX, LISTENER, RELAY, DELIVERY, BUDGET, *problems])
        yield _gauge("build_info", "The release.", {(version("pbem"),): 1}, "version")
        yield _gauge("healthy", "1 if /healthz passes.", int(not problems))
        troubled = {(part,): int(part in problems) for part in parts}
        yield _gauge("trouble", "1 for each part that is out of order.", troubled, "part")
        try:
            with referee.database.reading() as session:
                figures = read_figures(session, referee.site.clock())
        except SQLAlchemyError:
            return  # the database is among the problems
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
