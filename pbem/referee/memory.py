"""What a ticket keeps of its mail: the words sent, and those that a player may send back."""

import json
import zlib
from collections.abc import Sequence


def remember(sent: str, reusable: Sequence[str]) -> bytes:
    return zlib.compress(json.dumps([sent, reusable]).encode(), 1)


def recall(memory: bytes) -> tuple[str, list[str]]:
    sent, reusable = json.loads(zlib.decompress(memory))
    return sent, reusable
