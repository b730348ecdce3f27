"""The Argos package index. Argos's own client has no timeouts, sizes or progress."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

import requests
from urllib3 import Retry
from urllib3.exceptions import MaxRetryError

from pbem.errors import OperatorError
from pbem.translate.installed import MAX_BYTES, BrokenPackage, pair_in, version_order
from pbem.translate.request import Pair

ARGOS_INDEX = "https://raw.githubusercontent.com/argosopentech/argospm-index/main/"
TIMEOUTS = (5, 30)  # seconds to connect, and seconds without data
_RETRY = Retry(4, backoff_factor=1, status_forcelist=(408, 429, 500, 502, 503, 504))
_WEB_SCHEMES = ("http://", "https://")
# Argos's own client sends this name, so its hosts are sure to accept it.
_HEADERS = {"User-Agent": "ArgosTranslate (pbem)"}

_OnProgress = Callable[[int, int | None], None]  # how many bytes have come, of how many


class Listing(NamedTuple):
    version: list[int]
    pair: Pair
    target_name: str
    links: list[str]

    def download(self, file: Path, on_progress: _OnProgress) -> None:
        """Try each mirror in turn."""
        for link in self.links:
            with file.open("wb") as saved:
                if not (failure := _get(link, saved, _RETRY, MAX_BYTES, on_progress)):
                    return
        raise OperatorError(
            f"{'-'.join(self.pair)} cannot be downloaded from {link}: {failure}. "
            "Finished downloads are kept for when you try again."
        )


def fetch_index(url: str | None) -> dict[Pair, Listing]:
    """The newest listing of each pair. `url` names index.json or the folder that holds it."""
    url, body = url or ARGOS_INDEX, BytesIO()
    if not url.startswith(_WEB_SCHEMES):
        raise OperatorError("models_index must begin with https:// or http://")
    if not url.endswith(".json"):
        url = url.rstrip("/") + "/index.json"
    # It has few tries, as a machine with no network should hear so at once.
    if failure := _get(url, body, _RETRY.new(total=1), limit=10**7, on_progress=lambda *_: None):
        raise OperatorError(
            f"the Argos index at {url} cannot be reached: {failure}. Check the network, or get "
            "German and French from the model hub with `make hub-models` (docs/translation.md)."
        )
    if not (listings := sorted(_listings(body.getvalue()))):
        raise OperatorError(f"{url} answered, but not with an Argos index.")
    return {listing.pair: listing for listing in listings}


def _listings(body: bytes) -> Iterator[Listing]:
    with suppress(ValueError, TypeError):
        for entry in json.loads(body):
            with suppress(BrokenPackage, LookupError, TypeError):
                pair, version = pair_in(entry), version_order(entry.get("package_version"))
                if links := [each for each in entry["links"] if str(each).startswith(_WEB_SCHEMES)]:
                    yield Listing(version, pair, str(entry.get("to_name", "")), links)


def _get(
    url: str, saved: BinaryIO, retry: Retry, limit: int, on_progress: _OnProgress
) -> str | None:
    """Returns why it failed, if it did. An adapter would retry only until the body begins."""
    while True:
        saved.truncate(saved.seek(0))
        try:
            with requests.get(url, headers=_HEADERS, timeout=TIMEOUTS, stream=True) as response:
                if not response.ok and not retry.is_retry("GET", response.status_code):
                    return f"{response.status_code} {response.reason}"
                response.raise_for_status()
                on_progress(0, size := response.raw.length_remaining)
                for chunk in response.iter_content(2**18):
                    saved.write(chunk)
                    on_progress(saved.tell(), size)
                    if saved.tell() > limit:
                        return "it is far too large"
                return None
        except (requests.RequestException, ValueError) as error:
            try:
                retry = retry.increment("GET", url, error=error)
            except MaxRetryError:
                return _reason(error)
        retry.sleep()


def _reason(error: BaseException) -> str:
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut"
    return _reason(error.__context__) if error.__context__ else " ".join(str(error).split())
