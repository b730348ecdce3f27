"""The `name=value` options of a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pbem.kit.errors import Refusal
from pbem.kit.words import did_you_mean, listing


@dataclass(frozen=True)
class Option:
    """`read` turns the typed value into JSON data, and raises `ValueError` if it cannot."""

    name: str
    summary: str
    read: Callable[[str], Any]
    expects: str
    default: Any = None
    phrases: Mapping[str, Sequence[str]] = field(default_factory=dict, kw_only=True, compare=False)
    """For a value as typed, how a host may ask for it in plain words, written as in `Wordings`."""

    @classmethod
    def whole(
        cls,
        name: str,
        summary: str,
        allowed: range,
        default: int | None,
        *,
        phrases: Mapping[str, Sequence[str]] | None = None,
    ) -> "Option":
        def read(typed: str) -> int:
            if int(typed) not in allowed:
                raise ValueError(typed)
            return int(typed)

        expects = f"a number from {allowed[0]} to {allowed[-1]}"
        return cls(name, summary, read, expects, default, phrases=phrases or {})

    @classmethod
    def among(
        cls,
        name: str,
        summary: str,
        values: Iterable[str],
        default: str | None,
        *,
        phrases: Mapping[str, Sequence[str]] | None = None,
    ) -> "Option":
        known = list(values)

        def read(typed: str) -> str:
            return known[known.index(typed)]

        return cls(name, summary, read, listing(known, "or"), default, phrases=phrases or {})

    @classmethod
    def switch(cls, name: str, summary: str, default: bool | None) -> "Option":
        return cls(
            name, summary, lambda typed: bool(("off", "on").index(typed)), "on or off", default
        )


def read_options(options: Iterable[Option], typed: Mapping[str, str]) -> dict[str, Any]:
    """Every option's value, typed or default."""
    known = {option.name: option for option in options}
    values = {name: option.default for name, option in known.items()}
    for name, value in typed.items():
        if name not in known:
            raise Refusal(
                f"There is no option called {name}.{did_you_mean(name, known)} "
                f"The options are {listing(list(known))}."
            )
        try:
            values[name] = known[name].read(value)
        except (ValueError, ZeroDivisionError):
            raise Refusal(f"The option {name} must be {known[name].expects}.") from None
    return values
