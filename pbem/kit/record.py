"""The record of a game, `record.json`, and the replay that checks it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Final, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from pbem.kit.errors import Refusal
from pbem.kit.match import AnyGame, Entry, Match, Opening
from pbem.kit.match import commitment as commitment_to

FORMAT: Final = 1
"""The version of the record's layout. The version of the rules is another field."""


class RecordError(Exception):
    """The record does not hold. The message is one line, and names the place."""


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Draw(_Strict):
    what: str
    result: str


class _Start(_Strict):
    seats: list[str]
    draws: list[_Draw]
    seal: str


class _Step(_Strict):
    number: int
    kind: Literal["move", "missed", "translation", "undo"]
    seat: str | None = None
    command: str | None = None
    texts: list[str] = []
    keep: NonNegativeInt | None = None
    draws: list[_Draw] = []
    seal: str


class Record(_Strict):
    format: int
    game: str
    rules_version: int
    table: str
    setup: dict[str, Any]
    claims: list[str | None]
    seed: str
    commitment: str
    contributions: list[str]
    start: _Start
    moves: list[_Step]
    finished: bool
    scores: dict[str, str]
    winners: list[str]

    @property
    def steps(self) -> list[_Start | _Step]:
        return [self.start, *self.moves]

    def place_of(self, seal: str) -> int:
        """The move after which a seal was made, or 0 for the start. Raises `RecordError`."""
        for number, step in enumerate(self.steps):
            if _bare(step.seal) == _bare(seal):
                return number
        raise RecordError(f"the seal {seal!r}: no move in this record has it")


def make_record(
    game: AnyGame, table: str, opening: Opening, entries: Sequence[Entry], seals: Sequence[str]
) -> dict[str, Any]:
    """JSON data. `seals` are those that were mailed: the start's, then one for each entry."""
    match, outcome = Match.begin(game, opening)
    moves = []
    for number, (entry, seal) in enumerate(zip(entries, seals[1:], strict=True), 1):
        draws = _advance(match, opening, entries[: number - 1], entry)
        fields: dict[str, Any] = vars(entry) | {"texts": list(entry.texts)}
        moves.append(_Step(number=number, draws=draws, seal=seal, **fields))
    finished, scores, winners = _result(match)
    record = Record(
        format=FORMAT,
        game=game.name,
        rules_version=game.version,
        table=table,
        setup=opening.setup,
        claims=list(opening.claims),
        seed=opening.seed,
        commitment=commitment_to(opening.seed),
        contributions=list(opening.contributions),
        start=_Start(seats=list(match.seats), draws=_draws(outcome.draws), seal=seals[0]),
        moves=moves,
        finished=finished,
        scores=scores,
        winners=winners,
    )
    return record.model_dump(mode="json", exclude_defaults=True)


def verify_record(
    record: object,
    games: Mapping[str, AnyGame],
    *,
    commitment: str | None = None,
    seals: Sequence[str] = (),
) -> Record:
    """Replay a record, and hold it to what a player was mailed. Raises `RecordError`."""
    read = _read(record)
    game = _game_for(read, games)
    with _at("the seed"):
        _same("its hash", read.commitment, commitment_to(read.seed))
    if commitment is not None and _bare(commitment) != read.commitment:
        raise RecordError(f"the commitment: the record has {read.commitment}, which is not yours")
    match = _replay(game, read)
    finished, scores, winners = _result(match)
    with _at("the result"):
        if read.finished and not finished:
            raise Refusal(f"the moves stop after move {len(read.moves)}, before the game is over")
        _same("finished", read.finished, finished)
        for seat in {**scores, **read.scores}:
            _same(f"the score of {seat}", read.scores.get(seat), scores.get(seat))
        _same("the winners", read.winners, winners)
    for seal in seals:
        read.place_of(seal)
    return read


def _read(record: object) -> Record:
    if not isinstance(record, dict) or "format" not in record:
        raise RecordError("this is not the record of a pbem game")
    if record["format"] != FORMAT:
        raise RecordError(
            f"the format: the record has {record['format']!r}, and this pbem reads {FORMAT}"
        )
    try:
        return Record.model_validate(record)
    except ValidationError as error:
        problem = error.errors()[0]
        place = [f"{part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
        where = " ".join(place).replace("moves ", "move ", 1)
        reason = "should be an object" if problem["type"] == "model_type" else problem["msg"]
        raise RecordError(_line(f"{where}: {reason.lower()}")) from None


def _game_for(read: Record, games: Mapping[str, AnyGame]) -> AnyGame:
    game = games.get(read.game)
    if game is None:
        raise RecordError(f"the game: {read.game!r} is not installed here")
    try:
        game = game.at_version(read.rules_version)
    except LookupError:
        raise RecordError(
            f"the rules: the record is of version {read.rules_version} of {game.title}, and "
            f"version {game.version} is installed"
        ) from None
    if len(read.claims) not in game.players:
        raise RecordError(f"the start: {game.title} is not for {len(read.claims)} players")
    return game


def _replay(game: AnyGame, read: Record) -> Match:
    opening = Opening(read.setup, read.claims, read.seed, read.contributions)
    with _at("the start"):
        match, outcome = Match.begin(game, opening)
        _same_draws(read.start.draws, _draws(outcome.draws))
        _same("the seats", read.start.seats, list(match.seats))
        if read.start.seal != match.seal:
            raise Refusal("the setup, claims or contributions are not those that were sealed")
    entries: list[Entry] = []
    for number, step in enumerate(read.moves, 1):
        entry = Entry(step.kind, step.seat, step.command, step.texts, step.keep)
        what = step.command.partition("\n")[0][:60] if step.command else step.kind
        with _at(f"move {number} ({f'{step.seat}: ' if step.seat else ''}{what})"):
            if step.number != number:
                raise Refusal(f"it is numbered {step.number}, so a move was added, lost or moved")
            draws = _advance(match, opening, entries, entry)
            if step.seal != match.seal:
                raise Refusal("this is not what was sealed")
            _same_draws(step.draws, draws)
        entries.append(entry)
    return match


def _advance(match: Match, opening: Opening, before: Sequence[Entry], entry: Entry) -> list[_Draw]:
    if entry.kind != "undo":
        return _draws(match.apply(entry).draws)
    match.undo(opening, before, entry)
    return []


def _result(match: Match) -> tuple[bool, dict[str, str], list[str]]:
    """A game that a moderator ended has scores, but no winners."""
    scores = {seat: str(score) for seat, score in match.game.scores(match.state).items()}
    return match.over, scores, list(match.game.winners(match.state)) if match.over else []


def _draws(draws: Sequence[Mapping[str, str]]) -> list[_Draw]:
    return [_Draw(**draw) for draw in draws]


def _same_draws(recorded: list[_Draw], replayed: list[_Draw]) -> None:
    _same("the draws", [draw.what for draw in recorded], [draw.what for draw in replayed])
    for was, now in zip(recorded, replayed, strict=True):
        _same(f"the draw of {now.what}", was.result, now.result)


def _same(what: str, recorded: object, replayed: object) -> None:
    if recorded != replayed:
        raise Refusal(
            f"for {what} the record has {json.dumps(recorded)}, but the replay gives "
            f"{json.dumps(replayed)}"
        )


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise RecordError(_line(f"{place}: {refusal}")) from None
    except Exception as error:
        # A game trusts its setup, so an altered one can make it raise anything.
        raise RecordError(_line(f"{place}: it cannot be replayed ({error!r})")) from error


def _line(text: str) -> str:
    """A record is a stranger's file, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _bare(code: str) -> str:
    """A seal or a hash without what copying it from a mail may add."""
    return re.sub(r"[\W_]", "", code).lower()
