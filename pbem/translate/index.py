"""The Argos package index. Argos's own client has no timeouts, sizes or progress."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.request import Request, urlopen

from pbem.errors import OperatorError
from pbem.translate.archive import MAX_BYTES
from pbem.translate.installed import BrokenPackage, read_metadata, version_order
from pbem.translate.request import Pair
from pbem.translate.staging import require_space

ARGOS_INDEX = "https://raw.githubusercontent.com/argosopentech/argospm-index/main/"
INDEX_TIMEOUT, DOWNLOAD_TIMEOUT = 5, 60  # seconds without data
MAX_INDEX_BYTES = 10**7
HUB_ADVICE = (
    "To get German and French from the model hub instead, run `make hub-models` "
    "(see `pbem models import --help`)."
)

_WEB_SCHEMES = ("http://", "https://")
_NETWORK_ERRORS = (OSError, HTTPException, ValueError)


@dataclass(frozen=True, slots=True)
class Listing:
    pair: Pair
    target_name: str
    version: str
    links: tuple[str, ...]

    def download(self, file: Path, on_progress: Callable[[int, int | None], None]) -> None:
        """Try each mirror in turn. `on_progress` is told how many bytes have come, of how many."""
        for link in self.links:
            try:
                return _download(link, file, on_progress)
            except _NETWORK_ERRORS as error:
                reason = _reason(error)
        raise OperatorError(
            f"{'-'.join(self.pair)} cannot be downloaded from {link}: {reason}. {HUB_ADVICE}"
        )


def fetch_index(url: str | None) -> dict[Pair, Listing]:
    """The newest listing of each pair. `url` names index.json or the folder that holds it."""
    url = url or ARGOS_INDEX
    if not url.startswith(_WEB_SCHEMES):
        raise OperatorError("models_index must begin with https:// or http://")
    if not url.endswith(".json"):
        url = url.rstrip("/") + "/index.json"
    try:
        with _open(url, INDEX_TIMEOUT) as response:
            body = response.read(MAX_INDEX_BYTES)
    except _NETWORK_ERRORS as error:
        raise OperatorError(
            f"the Argos index at {url} cannot be reached: {_reason(error)}. {HUB_ADVICE}"
        ) from None
    if not (listings := sorted(_listings(body), key=lambda each: version_order(each.version))):
        raise OperatorError(f"{url} answered, but not with an Argos index. {HUB_ADVICE}")
    return {listing.pair: listing for listing in listings}


def _listings(body: bytes) -> Iterator[Listing]:
    with suppress(ValueError, TypeError):
        for entry in json.loads(body):
            with suppress(BrokenPackage, TypeError):
                metadata = read_metadata(json.dumps(entry).encode())
                links = [
                    each for each in metadata.get("links", ()) if str(each).startswith(_WEB_SCHEMES)
                ]
                if links:
                    yield Listing(
                        pair=(metadata["from_code"], metadata["to_code"]),
                        target_name=str(metadata.get("to_name", "")),
                        version=str(metadata.get("package_version", "")),
                        links=tuple(links),
                    )


def _download(link: str, file: Path, on_progress: Callable[[int, int | None], None]) -> None:
    with _open(link, DOWNLOAD_TIMEOUT) as response, file.open("wb") as saved:
        size = response.length
        require_space(file.parent, 2 * (size or 0))  # the archive, and what comes out of it
        while chunk := response.read(2**18):
            saved.write(chunk)
            on_progress(saved.tell(), size)
            if saved.tell() > MAX_BYTES:
                raise HTTPException("it is larger than any model")
        if response.length:
            raise HTTPException("the download was cut short")


def _open(url: str, timeout: float) -> HTTPResponse:
    # Argos's own client sends this name, so its hosts are sure to accept it.
    request = Request(url, headers={"User-Agent": "ArgosTranslate (pbem)"})
    response: HTTPResponse = urlopen(request, timeout=timeout)
    return response


def _reason(error: Exception) -> str:
    cause = getattr(error, "reason", error)
    return " ".join(str(getattr(cause, "strerror", None) or cause).split())
