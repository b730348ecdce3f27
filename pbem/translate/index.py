"""The Argos package index. Argos's own client has no timeouts, sizes or progress."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.request import Request, urlopen

from pbem.errors import OperatorError
from pbem.translate.archive import MOST_BYTES
from pbem.translate.request import Pair
from pbem.translate.shelf import BrokenPackage, read_metadata, version_order

ARGOS_INDEX = "https://raw.githubusercontent.com/argosopentech/argospm-index/main/"
QUICK, PATIENT = 5, 60  # seconds of silence: from the index, and in a download
LONGEST_INDEX = 10**7
WAY_OUT = (
    "To get German and French from the model hub instead, run `make hub-models` "
    "(see `pbem models import --help`)."
)

_WEB = ("http://", "https://")
_TROUBLE = (OSError, HTTPException, ValueError)


class IndexUnreachable(OperatorError):
    """The index, or the host of its archives, gave no usable answer."""


class _LinkFailed(Exception):
    """Trouble at the far end, as opposed to trouble with our disk."""


@dataclass(frozen=True, slots=True)
class Listing:
    pair: Pair
    target_name: str
    version: str
    links: tuple[str, ...]

    def size(self) -> int | None:
        """The index gives no sizes, so the host is asked."""
        with suppress(*_TROUBLE), _open(self.links[0], QUICK, "HEAD") as response:
            return int(response.headers.get("Content-Length", ""))
        return None

    def download(self, file: Path, on_progress: Callable[[int], None]) -> None:
        """Try each mirror in turn. `on_progress` is told how many bytes have come."""
        for link in self.links:
            try:
                with file.open("wb") as saved:
                    for chunk in _chunks(link):
                        saved.write(chunk)
                        on_progress(saved.tell())
                return
            except _LinkFailed as error:
                reason = error
        raise IndexUnreachable(
            f"{'-'.join(self.pair)} cannot be downloaded from {link}: {reason}. {WAY_OUT}"
        )


def fetch_index(url: str | None) -> dict[Pair, Listing]:
    """The newest listing of each pair. `url` names index.json or the folder that holds it."""
    url = url or os.environ.get("ARGOS_PACKAGE_INDEX") or ARGOS_INDEX
    if not url.startswith(_WEB):
        raise OperatorError("models_index must begin with https:// or http://")
    if not url.endswith(".json"):
        url = url.rstrip("/") + "/index.json"
    try:
        with _open(url, QUICK) as response:
            body = response.read(LONGEST_INDEX)
    except _TROUBLE as error:
        raise IndexUnreachable(
            f"the Argos index at {url} cannot be reached: {_reason(error)}. {WAY_OUT}"
        ) from None
    if not (listings := sorted(_listings(body), key=lambda each: version_order(each.version))):
        raise IndexUnreachable(f"{url} answered, but not with an Argos index. {WAY_OUT}")
    return {listing.pair: listing for listing in listings}


def _listings(body: bytes) -> Iterator[Listing]:
    with suppress(ValueError, TypeError):
        for entry in json.loads(body):
            with suppress(BrokenPackage, TypeError):
                metadata = read_metadata(json.dumps(entry).encode())
                links = [each for each in metadata.get("links", ()) if str(each).startswith(_WEB)]
                if links:
                    yield Listing(
                        pair=(metadata["from_code"], metadata["to_code"]),
                        target_name=str(metadata.get("to_name", "")),
                        version=str(metadata.get("package_version", "")),
                        links=tuple(links),
                    )


def _chunks(link: str) -> Iterator[bytes]:
    try:
        with _open(link, PATIENT) as response:
            received = 0
            while chunk := response.read(2**18):
                if (received := received + len(chunk)) > MOST_BYTES:
                    raise _LinkFailed("it is larger than any model")
                yield chunk
            if response.length:
                raise _LinkFailed("the download was cut short")
    except _TROUBLE as error:
        raise _LinkFailed(_reason(error)) from None


def _open(url: str, timeout: float, method: str = "GET") -> HTTPResponse:
    # Argos's own client sends this name, so its hosts are sure to let it in.
    request = Request(url, headers={"User-Agent": "ArgosTranslate (pbem)"}, method=method)
    response: HTTPResponse = urlopen(request, timeout=timeout)
    return response


def _reason(error: Exception) -> str:
    cause = getattr(error, "reason", error)
    return " ".join(str(getattr(cause, "strerror", None) or cause).split())
