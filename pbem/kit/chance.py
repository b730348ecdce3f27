"""Dice and draws that anyone can check once the seed is known."""

import hmac
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Chance:
    """A game's only source of luck. Each draw is named, and goes into the record as `what: result`.

    Items are recorded by `str`, so draw names or numbers and not whole objects.
    """

    def __init__(self, key: bytes, step: int) -> None:
        self._key = key
        self._step = step
        self._used = 0
        self.draws: list[dict[str, str]] = []

    def roll(self, what: str, sides: int = 6) -> int:
        return self.pick(what, range(1, sides + 1))

    def pick(self, what: str, items: Sequence[T]) -> T:
        return self.deal(what, items, 1)[0]

    def deal(self, what: str, items: Sequence[T], count: int | None = None) -> list[T]:
        """`count` of the items, or all of them, in random order and without putting any back."""
        left = list(items)
        dealt = [
            left.pop(self._below(len(left))) for _ in range(len(left) if count is None else count)
        ]
        self.draws.append({"what": what, "result": ", ".join(map(str, dealt))})
        return dealt

    def _below(self, bound: int) -> int:
        self._used += 1
        digest = hmac.digest(self._key, f"draw {self._step} {self._used}".encode(), "sha256")
        return int.from_bytes(digest) % bound
