"""`pbem verify`: replay a game's record. It needs no database, configuration or models."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from pbem.errors import OperatorError
from pbem.kit.record import RecordError, verify_record
from pbem.kit.registry import installed_games
from pbem.kit.words import count, listing


def verify(
    file: Annotated[Path, typer.Argument(help="The record.json from a game's last mail.")],
    commitment: Annotated[
        str | None, typer.Option(metavar="HEX", help="The commitment mailed before the start.")
    ] = None,
    seals: Annotated[
        list[str] | None,
        typer.Option("--seal", metavar="SEAL", help="A seal from a turn mail. May be repeated."),
    ] = None,
) -> None:
    try:
        record = verify_record(
            _load(file), installed_games(), commitment=commitment, seals=seals or ()
        )
    except RecordError as error:
        raise OperatorError(f"{file}: {error}") from None
    draws = sum(len(step.draws) for step in record.steps)
    print(
        f"The record of {installed_games()[record.game].title} at table {record.table!r} holds: "
        f"{count(len(record.moves), 'move')} and {count(draws, 'draw')} replayed."
    )
    print(f"Scores: {', '.join(f'{seat} {score}' for seat, score in record.scores.items())}.")
    if record.finished:
        print(f"Won by {listing(record.winners) or 'nobody'}.")
    else:
        print("The game was stopped before its end, and has no winner.")
    if commitment is None:
        print(f"Compare this commitment with the one that you were mailed: {record.commitment}")
    else:
        print("The seed matches your commitment.")
    for seal in seals or ():
        number = record.place_of(seal)
        print(f"Your seal {seal} is that of {f'move {number}' if number else 'the start'}.")
    if not seals:
        print("Give --seal from your last turn mail to check the moves.")


def _load(file: Path) -> object:
    try:
        # From bytes, json copes with the byte order marks and UTF-16 that Windows editors save.
        return json.loads(file.read_bytes(), object_pairs_hook=_refuse_duplicates)
    except OSError as error:
        raise RecordError(f"cannot be read: {error.strerror}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise RecordError(f"not JSON, at {place}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise RecordError("this is not the record of a pbem game") from None


def _refuse_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a duplicate field, a person could read one value while the replay checks another."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise RecordError(f"the field {name!r} is given twice")
        fields[name] = value
    return fields
