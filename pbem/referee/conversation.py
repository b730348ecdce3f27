"""From a mail that has been read to what is done about it, and its one answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pbem.kit import Move, Refusal
from pbem.kit.page import Quote
from pbem.mail.message import Incoming, Proof
from pbem.referee import confirmation, departures, limits
from pbem.referee.admission import Caller, identify, objection
from pbem.referee.call import Call, Context
from pbem.referee.commands.catalogue import Catalogue, Handler, Trust, catalogue
from pbem.referee.commands.table import game_command
from pbem.referee.confirmation import Held
from pbem.referee.letter import Letter
from pbem.referee.room import Room
from pbem.referee.tokens import TOKEN
from pbem.referee.understanding import NoCommand, Unread, understand
from pbem.referee.vocabulary import clean_name
from pbem.referee.work import Work
from pbem.store.models import Member, Person, Role

_QUOTED = 200
_QUOTED_UNPROVED = 80
_MOST_IGNORED_SHOWN = 5


def hear(work: Work, mail: Incoming, proof: Proof, refusal: Refusal | None) -> str:
    """Carry out a mail, which may raise `Refusal`; or given that refusal, answer with it.

    Gives what became of the mail, in words that hold nothing of its contents.
    """
    caller = identify(work, mail, proof)
    if reason := objection(work, caller):
        return reason
    assert mail.sender
    person = caller.person or work.person(mail.sender)
    if caller.owner and not caller.holds_ticket:
        return _turn_away(work, caller, caller.owner, person)
    return _Exchange(work, caller, person).run(refusal)


def answer_to(work: Work, person: Person, mail: Incoming) -> Letter:
    letter = work.letter(person)
    letter.is_answer, letter.in_reply_to = True, mail.message_id
    return letter


def _turn_away(work: Work, caller: Caller, owner: Person, stranger: Person) -> str:
    assert stranger.address
    confirmation.ask_about_address(work, owner, stranger.address)
    letter = answer_to(work, stranger, caller.mail)
    letter.kind = "error"
    letter.say("Nothing was done.", "warning")
    letter.say(
        "You replied to a mail that was sent to another address. If that one is yours too, we have "
        "written there to ask. Confirm it, and then send your reply again."
    )
    if caller.trust and not limits.within(work, limits.SENSELESS, stranger.address):
        del work.letters[stranger.id]
    return "not carried out: it answered somebody else's mail"


class _Exchange:
    def __init__(self, work: Work, caller: Caller, person: Person) -> None:
        self.work = work
        self.mail = caller.mail
        self.ticket = caller.ticket
        self.person = person
        self.trust = caller.trust
        self.sender_name = caller.mail.sender_name
        self.held = Held.load(self.ticket.held) if self.ticket and self.ticket.held else None
        self.context = self._find_context()

    def run(self, refusal: Refusal | None) -> str:
        work = self.work
        if self.trust and (self.person.bouncing or not self.person.proved):
            self.person.proved, self.person.bouncing = True, False
        if refusal is None:
            outcome, fruitful = self._carry_out()
        else:
            self._refuse(refusal)
            outcome, fruitful = "answered with an error", False
        if not self.trust:
            return outcome
        self._welcome_back()
        if fruitful:
            for limit in (limits.IDLE, limits.SENSELESS):
                limits.forgive(work, limit, self.person.address)
            return outcome
        limit = limits.SENSELESS if isinstance(refusal, NoCommand) else limits.IDLE
        left = limits.left(work, limit, self.person.address)
        if left == 0:
            warning = f"We answer at most {limit.most} {limit.what}, in case you are a robot."
            work.letter(self.person).say(f"{warning} A move will still be played.", "warning")
        elif left < 0:
            del work.letters[self.person.id]
            return f"not answered: over {limit.most} {limit.what}"
        return outcome

    def _find_context(self) -> Context:
        if (ticket := self.ticket) and ticket.table_id:
            return Context(ticket.table_id, ticket.member_id, ticket.asked, by_token=True)
        if self.held and self.held.context.table_id:
            return self.held.context
        tables = self.work.live_tables(self.person)
        subject = self.mail.subject.lower().split()
        tables = [table for table in tables if table.name in subject] or tables
        only = len(tables) == 1 and self.work.room(tables[0].id).member_for(self.person.id)
        return Context(only.table_id, only.id) if only else Context()

    def _catalogue(self) -> Catalogue:
        if self.context.table_id is None:
            return catalogue(self.work.site, None, started=False)
        room = self.work.room(self.context.table_id)
        return catalogue(self.work.site, room.game, started=room.started)

    def _carry_out(self) -> tuple[str, bool]:
        """Gives the outcome, and whether the mail played a part in a game."""
        known = self._catalogue()
        script = understand(self.mail, self.ticket, known)
        letter = answer_to(self.work, self.person, self.mail)
        call = Call(self.work, letter, self.context, self.mail.message_id or self.mail.fingerprint)
        call.has_prose = bool(script.ignored)
        moves = self._with_confirmed(call, script.moves, known)
        if any(self._needs(move, known) > self.trust for move in moves):
            self._ask_to_confirm(call, moves, known)
            return "answered: asked to confirm", False
        if self.trust and not self.person.name:
            self.person.name = clean_name(self.sender_name)
        self._attend_by_token(letter)
        carry_out(call, moves, known)
        if script.ignored and self.trust:
            shown = "\n".join(line[:_QUOTED] for line in script.ignored[:_MOST_IGNORED_SHOWN])
            letter.postscript.append(Quote("This was no command, and went to nobody", shown))
        return "carried out", call.fruitful

    def _with_confirmed(self, call: Call, moves: list[Move], known: Catalogue) -> list[Move]:
        """Put what was held in the place of a CONFIRM."""
        others = [move for move in moves if move.name != "CONFIRM"]
        if not self.held:
            return moves
        if len(others) == len(moves):
            # "Accept" and "Cancel" are answers to our question here, and no moves.
            specs = [known.specs.get(move.command) for move in moves]
            if any(not spec or spec.topic in ("orders", "host") for spec in specs):
                raise Unread("That mail only asked you to confirm a request.", moves[0].typed)
            return moves
        confirmation.redeem(self.work, call.letter, self.held)
        self.trust = Trust.SURE
        self.sender_name = self.sender_name or self.held.sender_name
        call.message_id = self.held.message_id or call.message_id
        return [*map(known.grammar.parse, self.held.commands), *others]

    def _needs(self, move: Move, known: Catalogue) -> Trust:
        spec = known.specs.get(move.command)
        needs = spec.needs if spec else Trust.TOKEN
        if needs and self.context.by_token and (named := move.get("table")):
            elsewhere = self.work.table_id(named) not in (None, self.context.table_id)
            return Trust.SURE if elsewhere else needs
        return needs

    def _ask_to_confirm(self, call: Call, moves: Sequence[Move], known: Catalogue) -> None:
        for move in moves:
            if (spec := known.specs.get(move.command)) and spec.precheck:
                _blaming(move, spec.precheck, call)
        context = self.context
        if context.member_id and not context.by_token:
            # The confirmation is a mail sent while this decision is open.
            context = replace(
                context, asked=self.work.session.get_one(Member, context.member_id).asked
            )
        confirmation.ask_about_commands(
            self.work, call.letter, moves, context, call.message_id, self.sender_name
        )

    def _attend_by_token(self, letter: Letter) -> None:
        """The answer to a mail of a table is about that table, unless a command names another."""
        if self.context.by_token:
            letter.place = self._place()

    def _place(self) -> tuple[Room, Member] | None:
        if not self.trust or self.context.table_id is None:
            return None
        room = self.work.room(self.context.table_id)
        member = room.member_for(self.person.id)
        return (room, member) if member and member.id == self.context.member_id else None

    def _refuse(self, refusal: Refusal) -> None:
        letter = answer_to(self.work, self.person, self.mail)
        letter.kind, letter.place = "error", self._place()
        letter.say("Nothing in your mail was carried out.", "warning")
        if refusal.line:
            line = TOKEN.sub("…", refusal.line)
            letter.notes.append(
                Quote("You wrote", line[:_QUOTED] if self.trust else _defused(line))
            )
        letter.say(str(refusal), "strong")
        if isinstance(refusal, Unread) and self.ticket and self.ticket.held:
            letter.held, letter.place = self.ticket.held, None
            letter.offer("To go ahead with your request", "CONFIRM")
        elif not letter.place:
            first = self.work.site.first_game
            letter.offer("To see what you can write", "HELP")
            letter.offer("To see the open tables", "LIST")
            letter.offer("To try a game against a bot", f"NEW {first} bots=1")

    def _welcome_back(self) -> None:
        place = self._place() if self.context.by_token else None
        for room, member in [place] if place else self.work.places(self.person):
            if member.role == Role.SEATED:
                departures.take_seat_back(room, member)


def carry_out(call: Call, moves: Sequence[Move], known: Catalogue) -> None:
    """Raises `Refusal`, with the line at fault, if any of them fails."""
    games = call.work.site.games.values()
    for move in moves[:-1]:
        uncovers = any(move.command in g.commands and g.must_be_last(move) for g in games)
        if uncovers or move.name == "FORGET ME":
            raise Refusal(
                f"Nothing may follow {move.name} in the same mail. Put it last.", move.typed
            )
    for move in moves:
        spec = known.specs.get(move.command)
        if spec and spec.precheck:
            _blaming(move, spec.precheck, call)
        _blaming(move, spec.handler if spec else game_command, call)
        call.fruitful |= spec.fruitful if spec else True


def _blaming(move: Move, handler: Handler, call: Call) -> None:
    try:
        handler(call, move)
    except Refusal as refusal:
        refusal.line = move.typed
        raise


def _defused(line: str) -> str:
    """An unproved line goes back to whoever `From` names, so it is short and has no link."""
    return re.sub(r"(?<=\w)\.(?=\w\w)|:(?=//)", r"[\g<0>]", line[:_QUOTED_UNPROVED])
