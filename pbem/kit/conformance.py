"""Checks that every game must pass, a plugin too. Call `check_all(YourGame())` from a test."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from pydantic import TypeAdapter

from pbem.kit import page
from pbem.kit.command import Command, Move
from pbem.kit.errors import Refusal
from pbem.kit.game import EVERYONE, Decision
from pbem.kit.match import AnyGame, Entry, Match
from pbem.kit.page import Choice
from pbem.kit.record import RecordError, make_record, verify_record
from pbem.kit.simulation import MOST_INPUTS, RANDOM, Playthrough, move_by, settle

MISSED = 0.03
"""How often a deadline is missed."""
INTERRUPTED = 0.05
"""How often somebody tries a move that may be sent at any time."""
CHANGED = 0.2
"""How often somebody in a sealed round fills in a part out of order, or changes one."""
_TEXT = "Words that mean little."


class ConformanceError(AssertionError):
    """A game breaks its contract with the server."""


def check_all(
    game: AnyGame, options: Mapping[str, str] | None = None, seeds: Iterable[int] = range(3)
) -> None:
    """`check_game` for each seed, at every size of table."""
    for seed in seeds:
        for players in game.players:
            check_game(game, players, options, seed)


def check_game(
    game: AnyGame,
    players: int,
    options: Mapping[str, str] | None = None,
    seed: int = 0,
    *,
    most_inputs: int = MOST_INPUTS,
) -> Playthrough:
    """Play one random game, and check every position in it. `options` are as a player types them.

    Raises `ConformanceError`, which names the seed, the position and what is wrong.
    """
    played = Playthrough.begin(game, settle(game, options), [RANDOM] * players, seed)
    try:
        _Checker(played).run(most_inputs)
    except ConformanceError as error:
        place = f"{game.name}, {players} players, seed {seed}, after {len(played.entries)} inputs"
        raise ConformanceError(f"{place}: {error}") from None
    return played


def lines_of(blocks: Iterable[page.Block]) -> Iterator[str]:
    """The lines that the server's own words make in plain text. Players' words are left out."""
    for block in blocks:
        match block:
            case page.Heading(text=text) | page.Text(text=text):
                yield from text.splitlines()
            case page.Items(items=items):
                yield from items
            case page.Facts(rows=facts):
                yield from (f"{label}: {value}" for label, value in facts)
            case page.Grid(header=header, rows=rows):
                yield from (" ".join(row) for row in (header, *rows))
            case page.Quote(label=label) | page.Changes(label=label):
                yield label
            case page.Card(title=title, lines=lines):
                yield from (title, *lines)
            case page.Dice(dice=dice):
                yield from (die.label for die in dice)
            case page.Stacks(title=title, stacks=stacks):
                yield title
                for each in (s for stack in stacks for s in (stack, *stack.beside)):
                    yield (
                        f"{each.label}, {each.face}"
                        if each.face not in ("", page.FACE_DOWN)
                        else each.label
                    )


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise ConformanceError(problem)


class _Checker:
    def __init__(self, played: Playthrough) -> None:
        self.played = played
        self.match = played.match
        self.game = played.match.game
        self.rng = Random(f"checks {played.opening.seed}")
        self.moves = [command for command in self.game.commands if not command.talk]
        self.view_codec: TypeAdapter[object] = TypeAdapter(type(self.match.view(None)))
        self.saved = b""
        self.lines: set[str] = set()

    @property
    def facts(self) -> list[object]:
        return [event.fact for event in self.played.events if event.fact is not None]

    def run(self, most_inputs: int) -> None:
        game, setup = self.game, self.played.opening.setup
        self.check_lines([*game.pitch, *game.describe(setup)])
        self.check_lines(lines_of([*game.rules(), *game.table_rules(setup)]))
        while True:
            self.check_position()
            entry = self.played.next_entry()
            if entry is None:
                break
            _require(len(self.played.entries) < most_inputs, "the game does not end")
            self.advance(entry)
        self.check_ending()

    def advance(self, entry: Entry) -> None:
        anytime = [command for command in self.moves if not command.answers]
        if anytime and self.rng.random() < INTERRUPTED:
            seat, move = self.rng.choice(self.match.seats), self.invent(self.rng.choice(anytime))
            interruption = Entry("move", seat, str(move))
            if self.refusal(interruption) is None:
                self.played.take(interruption)
                return
        if self.match.sealed_round is not None and self.rng.random() < CHANGED:
            seat = self.rng.choice(self.match.seats)
            if sheet := self.game.sheet(self.match.view(seat)):
                self.take(
                    Entry("move", seat, self.rng.choice(self.rng.choice(sheet).choices).command)
                )
                return
        if entry.seat and self.rng.random() < MISSED:
            entry = Entry("missed", entry.seat)
        self.accepts(entry, "the random player's move")
        answered = self.match.decision(entry.seat)
        self.take(entry)
        if answered and (following := self.match.decision(entry.seat)):
            _require(following.number != answered.number, "a new decision has the old number")

    def take(self, entry: Entry) -> None:
        """Play an input. If it leaves a sealed round open, nobody else may see what it was."""
        before = replace(self.match, state=self.copy().state)
        events = self.played.take(entry)
        if before.sealed_round is None or before.sealed_round != self.match.sealed_round:
            return
        _require(
            entry.kind != "missed" or not self.match.decision(entry.seat),
            "a missed deadline leaves a sheet open",
        )
        told = [event.text for event in events if set(event.audience) - {entry.seat}]
        _require(not told, f"others are told of a sealed answer: {told}")
        if before.awaited == self.match.awaited:  # that a sheet is in is public
            for seat in (*self.match.seats, None):
                if seat != entry.seat:
                    self.check_secrecy(seat, before)

    def check_position(self) -> None:
        self.saved = self.game.codec.dump_json(self.match.state)
        _require(self.copy().state == self.match.state, "the state does not survive JSON")
        asked = [decision.seat for decision in self.match.decisions]
        _require(len(set(asked)) == len(asked), "two decisions wait for one seat")
        for seat in (*self.match.seats, None):
            view, decision = self.match.view(seat), self.match.decision(seat)
            self.view_codec.dump_json(view)
            choices = self.game.choices(view)
            _require(choices or not decision, f"{seat} is asked, but has no choices")
            _require(decision or not choices, f"{seat} has choices, but is not asked")
            self.check_lines(lines_of(self.game.show(view)))
            if decision:
                self.check_answers(decision, view, choices)
            if self.match.over:
                continue
            choices = [*choices, *self.check_sheet(seat, view)]
            redrawn = self.copy()
            self.game.redraw(redrawn.state, seat, self.rng)
            self.check_secrecy(seat, redrawn)
            if seat:
                self.check_refusals(seat, choices, redrawn)
        if not self.match.over:
            self.check_lines(lines_of(self.game.early_dossier(self.match.state, self.facts)))
        unchanged = self.game.codec.dump_json(self.match.state) == self.saved
        _require(unchanged, "looking at the state changed it")

    def check_answers(self, decision: Decision, view: object, choices: Sequence[Choice]) -> None:
        seat = decision.seat
        hints = [f"{purpose}: {form}" for purpose, form in self.game.hints(view)]
        self.check_lines([*decision.prompt.splitlines(), *hints])
        for choice in choices:
            if not _is_form(choice):
                self.accepts(Entry("move", seat, choice.command), "a listed choice")
        self.accepts(Entry("missed", seat), "the move for a missed deadline")
        for temper in self.game.tempers:
            move = move_by(temper, self.game, view, self.rng)
            self.accepts(Entry("move", seat, move), f"the {temper} bot's move")

    def check_sheet(self, seat: str | None, view: object) -> list[Choice]:
        """Gives the choices of all its parts."""
        sheet, decision = self.game.sheet(view), self.match.decision(seat)
        if self.match.sealed_round is None:
            _require(not sheet, f"{seat} has a sheet outside a sealed round")
            return []
        following = next(((part.kind, part.source) for part in sheet if not part.sealed), None)
        asked = decision and (decision.kind, decision.source)
        _require(following == asked, f"{seat} is not asked for the next part of their sheet")
        for part in sheet:
            hints = [f"{purpose}: {form}" for purpose, form in part.hints]
            self.check_lines([f"{part.title}: {part.sealed}", part.prompt, *hints])
            if not _is_form(choice := self.rng.choice(part.choices)):
                self.accepts(Entry("move", seat, choice.command), "a choice on the sheet")
        return [choice for part in sheet for choice in part.choices]

    def check_refusals(self, seat: str, choices: Sequence[Choice], redrawn: Match) -> None:
        listed = [self.game.grammar.parse(c.command) for c in choices if not _is_form(c)]
        forms = [choice.command for choice in choices if _is_form(choice)]
        # Out of turn most commands fail alike, so one stands for all.
        for command in self.moves * 2 if choices else [self.rng.choice(self.moves)]:
            move = self.invent(command)
            entry = Entry("move", seat, str(move))
            refusal = self.refusal(entry)
            free = not command.answers or any(form.startswith(command.name) for form in forms)
            if not free and not any(map(move.fits, listed)):
                _require(refusal is not None, f"{str(move)!r} by {seat} is unlisted, but accepted")
            same = self.refusal(entry, self.game.codec.dump_json(redrawn.state)) == refusal
            _require(same, f"how {str(move)!r} by {seat} is refused depends on a secret")

    def check_secrecy(self, seat: str | None, redrawn: Match) -> None:
        before, after = self.seen(self.match, seat), self.seen(redrawn, seat)
        for part in before:
            _require(before[part] == after[part], f"a secret leaks to {seat or 'watchers'}: {part}")

    def check_ending(self) -> None:
        game, played, state = self.game, self.played, self.match.state
        seats = set(self.match.seats)
        _require(set(game.scores(state)) == seats, "the scores are not one for each seat")
        _require(set(game.winners(state)) <= seats, "a winner is not a seat")
        for event in played.events:
            known = set(event.audience) <= seats | set(EVERYONE)
            _require(known, f"the audience of {event.text!r} is not made of seats")
            self.check_lines([*event.text.splitlines(), *lines_of(event.quotes)])
        self.check_lines(lines_of(game.dossier(state, self.facts)))
        try:
            replayed, events = Match.replay(game, played.opening, played.entries)
            _require(replayed.state == state, "the log replays to another state")
            same = [event.text for event in events] == [event.text for event in played.events]
            _require(same, "the log replays to other events")
            record = make_record(game, "check", played.opening, played.entries, played.seals)
            verify_record(json.loads(json.dumps(record)), {game.name: game}, seals=played.seals)
        except (Refusal, RecordError) as error:
            raise ConformanceError(f"the log does not replay: {error}") from None

    def check_lines(self, lines: Iterable[str]) -> None:
        for line in set(lines) - self.lines:
            self.lines.add(line)
            try:
                harmless = self.game.grammar.read(line) is None
            except Refusal:
                harmless = False
            _require(harmless, f"the line {line!r} would be read as a command")

    def seen(self, match: Match, seat: str | None) -> dict[str, object]:
        game, view = self.game, match.view(seat)
        return {
            "the view": view,
            "what is shown": game.show(view),
            "the choices": (game.choices(view), game.hints(view), game.extras(view)),
            "the sheet": game.sheet(view),
            "the suggested orders": game.suggested_orders(view),
            "the prompt": match.decision(seat),
            "the scores": game.scores(match.state),
            "who is awaited": match.awaited,
        }

    def accepts(self, entry: Entry, what: str) -> None:
        refusal = self.refusal(entry)
        _require(refusal is None, f"{what}, {entry.command or entry.kind!r}, is refused: {refusal}")

    def refusal(self, entry: Entry, saved: bytes | None = None) -> str | None:
        """Try an input on a copy. Gives the reason if it is refused."""
        trial = self.copy(saved)
        try:
            trial.apply(entry)
        except Refusal as refusal:
            intact = trial.state == self.copy(saved).state
            _require(intact, f"{entry.command!r} is refused, but changes the state")
            return str(refusal)
        return None

    def copy(self, saved: bytes | None = None) -> Match:
        return replace(self.match, state=self.game.codec.validate_json(saved or self.saved))

    def invent(self, command: Command) -> Move:
        """The command with its blanks filled in at random, whether that is legal or not."""
        args = {}
        groups = [command.required, *(g for g in command.optional if self.rng.random() < 0.5)]
        for part in (part for group in groups for part in group):
            if slot := part.slot:
                guess = slot.read(str(self.rng.randrange(10))) or slot.example
                args[part.name] = self.rng.choice(slot.words or [guess])
        return Move(command, args, _TEXT if command.text else "")


def _is_form(choice: Choice) -> bool:
    return choice.draft is not None or "<" in choice.command
