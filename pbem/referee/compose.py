"""What a letter says, block by block. A game's secrets come in only through the reader's view."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from pbem.durations import tell_duration
from pbem.kit.match import Entry, Match, commitment
from pbem.kit.page import Block, Grid, Heading, Items, Quote, Text
from pbem.kit.record import make_record
from pbem.kit.words import listing
from pbem.mail.message import Attachment
from pbem.referee import lobby
from pbem.referee.calendar import tell_time
from pbem.referee.letter import Kind, Letter, Replies, offering
from pbem.referee.play import STARTED
from pbem.referee.room import Room
from pbem.referee.telling import label, numbered_orders, pace, waiting_for, with_names
from pbem.store.models import Member, Role, Status


@dataclass(frozen=True)
class Annex(Block):
    """A part that may be long. If the mail would be clipped, it goes into an attached page."""

    name: str
    blocks: Sequence[Block]


@dataclass
class Page:
    kind: Kind
    subject: str
    blocks: list[Block]
    footer: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)


def compose(letter: Letter) -> Page:
    if letter.place is None:
        return Page(letter.kind or "info", letter.subject, [*letter.notes, *letter.postscript])
    return _TablePage(letter, *letter.place).compose()


class _TablePage:
    def __init__(self, letter: Letter, room: Room, member: Member) -> None:
        self.letter = letter
        self.room = room
        self.member = member
        self.game = room.game
        self.table = room.table
        self.events = room.events_for(member, 0 if letter.whole_history else member.seen)
        subject = f"{self.game.title} at {self.table.name}"
        self.page = Page(letter.kind or self._kind(), subject, list(letter.notes))

    def compose(self) -> Page:
        if self.member.role == Role.GONE or self.table.status == Status.CLOSED:
            self._add(*self._news())
        elif self.member.role == Role.INVITED:
            self._invitation()
        elif not self.room.started:
            self._lobby()
        else:
            self._game(self.room.view(self.member))
        self._add(*self.letter.postscript)
        return self.page

    def _kind(self) -> Kind:
        room, member = self.room, self.member
        if room.awaits(member):
            return "turn"
        if member.role != Role.GONE and room.started and self.table.ended == room.now:
            return "result"
        if member.role == Role.INVITED and room.live and not self.letter.is_answer:
            return "invitation"
        moved_on = room.started and room.live and member.role != Role.GONE and room.fresh_events
        return "info" if self.letter.is_answer and not moved_on else "update"

    def _add(self, *blocks: Block) -> None:
        self.page.blocks += blocks

    def _time(self, moment: float) -> str:
        return tell_time(moment, self.letter.person.timezone)

    def _news(self, shown: Sequence[Block] = ()) -> list[Block]:
        """What happened, less any words that are `shown` anyway."""
        repeated = {block.text for block in shown if isinstance(block, Quote)}
        blocks: list[Block] = []
        lines: list[str] = []
        for event in self.events:
            if event.text:
                if not lines:
                    blocks.append(Items(lines))
                lines.append(with_names(self.room, event.text, self.member))
            for caption, words in event.quotes:
                if event.speaker_id or words not in repeated:
                    blocks.append(Quote(with_names(self.room, caption, self.member), words))
                    lines = []
        return [Annex("history", blocks)] if blocks else []

    # Before the start

    def _invitation(self) -> None:
        game, table, host = self.game, self.table, self.room.host
        inviter = self.room.people[host.id].address if host else "Somebody"
        self._add(
            Text(f"You are invited by {inviter} to play {game.title} by mail.", "strong"),
            Text(f"The table is for {table.players}. {pace(table)} You play by replying."),
            offering(("To play", "JOIN"), ("To say no", "DECLINE")),
            Heading("How it goes"),
            Items(game.pitch),
            Text(" ".join([game.revealed, *game.describe(table.setup)])),
        )
        if seats := game.claimable(table.players):
            self._add(Text(f"To pick a seat, reply JOIN AS and one of {listing(seats, 'or')}."))
        self._add(offering(("For the full rules", f"RULES {game.name}"), main=False))
        self.page.footer += [
            f"This invitation lapses on {self._time(table.expires or 0)}.",
            "To get no more mail from us, reply UNSUBSCRIBE.",
            self._commitment(),
        ]

    def _lobby(self) -> None:
        room, table, member = self.room, self.table, self.member
        seated = [label(room, other, member) for other in room.seated]
        self._add(
            *self._news(),
            Text(waiting_for(room, member), "strong"),
            Text(f"Seated so far: {listing(seated)}. It starts when all {table.players} are here."),
            Text(" ".join([pace(table), *self.game.describe(table.setup)])),
        )
        if table.open_seats:
            self._add(Text(f"Anyone can take an open seat by sending JOIN {table.name} to us."))
        hints = [("To leave", "LEAVE")]
        if member is room.host:
            hints = [("To invite somebody", "INVITE <address>"), ("To seat a bot", "INVITE bot")]
            if len(seated) in self.game.players:
                hints.append(("To begin with those seated", "START"))
            hints.append(("To call it off", "CLOSE"))
        self._add(offering(*hints, main=bool(lobby.empty_seats(room))))
        self.page.footer += [
            f"If it is not full by {self._time(table.expires or 0)}, the table closes.",
            self._commitment(),
        ]

    def _commitment(self) -> str:
        mine = self.member.contribution
        added = f" Your own mail added {mine}." if mine else ""
        return f"The luck of this game is bound to {commitment(self.table.seed)}.{added}"

    # From the start

    def _game(self, view: object) -> None:
        room, member, game = self.room, self.member, self.game
        shown = [] if self.page.kind == "result" and room.match.over else game.show(view)
        self._add(*self._headline())
        if self.page.kind == "result":
            self._final_scores()
        if news := self._news(shown):
            whole = self.letter.whole_history
            self._add(Heading("The whole story" if whole else "What happened"), *news)
        self._add(*shown)
        if room.live:
            self._replies(view)
        elif self.page.kind == "result":
            self._result()
        players = [label(room, other, member) for other in room.seated]
        self.page.footer += [f"At the table: {listing(players)}.", *game.describe(self.table.setup)]
        if not member.seen or any(event.text == STARTED for event in self.events):
            self.page.footer.append(self._commitment())
        self.page.footer.append(f"The seal of the moves so far is {room.match.seal}.")
        if self.letter.person.wants_json:
            self._attach("state.json", self._state(view))

    def _headline(self) -> list[Block]:
        room, member = self.room, self.member
        if not room.live:
            return [Text(self._verdict(), "strong")]
        who = f"You are {member.seat}." if member.role == Role.SEATED else "You are watching."
        decision = room.match.decision(member.seat) if room.awaits(member) else None
        if decision is None:
            stand_in = " A bot is standing in for you until you reply." * member.stand_in
            return [Text(f"{who} {waiting_for(room, member)}{stand_in}")]
        due = ""
        if member.due is not None:
            left = member.due - room.now
            within = f" (in {tell_duration(left)})" if left >= 1 else ""
            due = f" Reply by {self._time(member.due)}{within}, or {decision.default} is played."
        return [Text(decision.prompt, "strong"), Text(who + due)]

    def _replies(self, view: object) -> None:
        member, game = self.member, self.game
        if member.role != Role.SEATED:
            return
        if member.orders:
            self._add(Heading("Your standing orders"), Items(numbered_orders(member), secret=True))
        if self.room.awaits(member):
            self._add(Heading("Your reply"), Replies(game.hints(view), game.choices(view)))
        extras = game.extras(view)
        examples: dict[str, str] = {}
        for extra in extras:
            examples.setdefault(extra.group or "Also", extra.command)
        if extras:
            self._add(Heading("At any time"), Replies(list(examples.items()), extras, main=False))
        self.page.footer.append("Lost? Reply HELP, RULES or STATUS.")

    def _verdict(self) -> str:
        if not self.room.match.over:
            return "The game was ended early, with no winner."
        winners = [self.room.holder(seat) for seat in self._winners()]
        if winners == [self.member]:
            return "The game is over, and you have won!"
        names = listing([label(self.room, winner, self.member) for winner in winners])
        if len(winners) > 1:
            return f"The game is over. The win is shared by {names}."
        return f"The game is over. {f'The winner is {names}.' if names else 'Nobody wins.'}"

    def _winners(self) -> Sequence[str]:
        match = self.room.match
        return self.game.winners(match.state) if match.over else []

    def _final_scores(self) -> None:
        room = self.room
        scores = self.game.scores(room.match.state)
        ranked = sorted(room.seated, key=lambda member: -scores[member.seat or ""])
        rows = [[label(room, m, self.member), str(scores[m.seat or ""])] for m in ranked]
        self._add(Heading("Final scores"), Grid(["Player", "Score"], rows))

    def _result(self) -> None:
        room, game = self.room, self.game
        log = room.log()
        entries = [Entry(**row.entry) for row in log]
        if room.match.over:
            replayed, events = Match.replay(game, room.opening, entries)
            facts = [event.fact for event in events if event.fact is not None]
            self._add(Annex("dossier", game.dossier(replayed.state, facts)))
        if self.member.role == Role.SEATED:
            self._add(offering(("To play again", "REMATCH")))
        seals = [Match.begin(game, room.opening)[0].seal, *(row.seal for row in log)]
        self._attach(
            "record.json", make_record(game, self.table.name, room.opening, entries, seals)
        )
        self.page.footer.append("Anyone can check the attached record: pbem verify record.json")

    def _state(self, view: Any) -> dict[str, Any]:
        room, member, game = self.room, self.member, self.game
        asked = room.awaits(member)
        return {
            "table": self.table.name,
            "game": game.name,
            "status": self.table.status,
            "seat": member.seat if member.role == Role.SEATED else None,
            "your_move": asked,
            "choices": [choice.command for choice in game.choices(view)] if asked else [],
            "scores": {seat: str(score) for seat, score in game.scores(room.match.state).items()},
            "winners": list(self._winners()),
            "view": _codec(view.__class__).dump_python(view, mode="json"),
        }

    def _attach(self, name: str, data: dict[str, Any]) -> None:
        self.page.attachments.append(Attachment(name, "application/json", to_json(data, indent=1)))


@cache
def _codec(view_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(view_type)
