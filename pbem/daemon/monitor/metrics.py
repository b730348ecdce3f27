"""The Prometheus metrics."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pbem.daemon.monitor.liveness import Liveness
from pbem.health.parts import BUDGET, DELIVERY, INBOX, LISTENER, RELAY


def metrics_registry(liveness: Liveness) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_SiteCollector(liveness))
    ProcessCollector(namespace="pbem", registry=registry)
    return registry


class _SiteCollector(Collector):
    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness

    def collect(self) -> Iterator[Metric]:
        problems, figures = self._liveness.problems(), self._liveness.figures()
        parts = dict.fromkeys([INBOX, LISTENER, RELAY, DELIVERY, BUDGET, *problems])
        yield _gauge("build_info", "The release.", {(version("pbem"),): 1}, "version")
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
