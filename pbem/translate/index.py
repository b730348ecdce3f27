"""The Argos package index. Argos's own client has no timeouts, sizes or progress."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import requests
from urllib3 import Retry
from urllib3.exceptions import MaxRetryError

from pbem.errors import OperatorError
from pbem.translate.archive import MAX_BYTES
from pbem.translate.installed import BrokenPackage, read_metadata, version_order
from pbem.translate.request import Pair

ARGOS_INDEX = "https://raw.githubusercontent.com/argosopentech/argospm-index/main/"
TIMEOUTS = (5, 30)  # seconds to connect, and seconds without data
MAX_INDEX_BYTES = 10**7
DOWNLOAD_RETRY = Retry(4, backoff_factor=1, status_forcelist=(408, 429, 500, 502, 503, 504))
INDEX_RETRY = DOWNLOAD_RETRY.new(total=1)  # a machine with no network should hear so at once

_WEB_SCHEMES = ("http://", "https://")
# Argos's own client sends this name, so its hosts are sure to accept it.
_HEADERS = {"User-Agent": "ArgosTranslate (pbem)"}

_OnProgress = Callable[[int, int | None], None]  # how many bytes have come, of how many


@dataclass(frozen=True, slots=True)
class Listing:
    pair: Pair
    target_name: str
    version: str
    links: tuple[str, ...]

    def download(self, file: Path, on_progress: _OnProgress) -> None:
        """Try each mirror in turn."""
        for link in self.links:
            try:
                with file.open("wb") as saved:
                    return _get(link, saved, DOWNLOAD_RETRY, MAX_BYTES, on_progress)
            except ConnectionError as error:
                reason = str(error)
        raise OperatorError(
            f"{'-'.join(self.pair)} cannot be downloaded from {link}: {reason}. "
            "Finished downloads are kept for when you try again."
        )


def fetch_index(url: str | None) -> dict[Pair, Listing]:
    """The newest listing of each pair. `url` names index.json or the folder that holds it."""
    url = url or ARGOS_INDEX
    if not url.startswith(_WEB_SCHEMES):
        raise OperatorError("models_index must begin with https:// or http://")
    if not url.endswith(".json"):
        url = url.rstrip("/") + "/index.json"
    try:
        _get(url, body := BytesIO(), INDEX_RETRY, MAX_INDEX_BYTES, lambda *_: None)
    except ConnectionError as reason:
        raise OperatorError(
            f"the Argos index at {url} cannot be reached: {reason}. Check the network, or get "
            "German and French from the model hub with `make hub-models` (docs/translation.md)."
        ) from None
    listings = sorted(_listings(body.getvalue()), key=lambda each: version_order(each.version))
    if not listings:
        raise OperatorError(f"{url} answered, but not with an Argos index.")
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


def _get(url: str, saved: BinaryIO, retry: Retry, limit: int, on_progress: _OnProgress) -> None:
    """An adapter would retry only until the body begins, so its `Retry` is driven from here."""
    while True:
        try:
            with requests.get(url, headers=_HEADERS, timeout=TIMEOUTS, stream=True) as response:
                if not response.ok and not retry.is_retry("GET", response.status_code):
                    raise ConnectionError(f"{response.status_code} {response.reason}")
                response.raise_for_status()
                saved.truncate(saved.seek(0))
                on_progress(0, size := response.raw.length_remaining)
                for chunk in response.iter_content(2**18):
                    saved.write(chunk)
                    on_progress(saved.tell(), size)
                    if saved.tell() > limit:
                        raise ConnectionError("it is far too large")
                return
        except (requests.RequestException, ValueError) as error:
            try:
                retry = retry.increment("GET", url, error=error)
            except MaxRetryError:
                raise ConnectionError(_reason(error)) from None
        retry.sleep()


def _reason(error: BaseException) -> str:
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut"
    return _reason(error.__context__) if error.__context__ else " ".join(str(error).split())
