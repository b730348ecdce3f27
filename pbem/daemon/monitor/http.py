"""`/healthz` and `/metrics`."""

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from pbem.daemon.monitor.liveness import Liveness
from pbem.daemon.monitor.metrics import SiteCollector

_METRICS = "text/plain; version=0.0.4"
_UNCACHED = {"Cache-Control": "no-store"}


def monitor(liveness: Liveness) -> Starlette:
    registry = CollectorRegistry()
    registry.register(SiteCollector(liveness))
    ProcessCollector(namespace="pbem", registry=registry)

    def healthz(_: Request) -> Response:
        if problems := liveness.problems():
            text = "".join(f"{part}: {problem}\n" for part, problem in problems.items())
            return PlainTextResponse(text.encode(errors="replace"), 503, _UNCACHED)
        return PlainTextResponse("ok\n", headers=_UNCACHED)

    def metrics(_: Request) -> Response:
        return Response(generate_latest(registry), headers=_UNCACHED, media_type=_METRICS)

    return Starlette(routes=[Route("/healthz", healthz), Route("/metrics", metrics)])
