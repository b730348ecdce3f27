"""What a mail says, block by block. A game's secrets come in only through the reader's view."""

from collections.abc import Sequence

from sqlmodel import select

from pbem.kit.match import commitment
from pbem.kit.page import Block, Grid, Heading, Items, Quote, Text
from pbem.kit.words import listing
from pbem.referee.dates import format_time
from pbem.referee.notice import LongSection, first_of_each_group, reply_options
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.decision import decision_blocks, sheet_blocks
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.outlook import faster_offer, outlook, recommendation
from pbem.referee.outbound.result import record_attachment, rematch_offer
from pbem.referee.outbound.state_json import state_attachment
from pbem.referee.outbound.subjects import subject_of
from pbem.referee.outbound.teaching import away_hint, mute_hint, orders_hint, resume_hint
from pbem.referee.site import Site
from pbem.referee.tables import lobby, play, standings
from pbem.referee.tables.describe import label, numbered_orders, pace, waiting_for, with_names
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.store.models import Member, Role, Status, Table, Ticket

__all__ = ["ComposedMail", "compose"]


def compose(draft: Draft, site: Site) -> ComposedMail:
    if draft.about is None:
        kind = draft.kind or "info"
        return ComposedMail(kind, subject_of(draft, kind), list(draft.blocks))
    return _TableMail(draft, site, *draft.about).compose()


class _TableMail:
    def __init__(self, draft: Draft, site: Site, table: LockedTable, member: Member) -> None:
        self.draft = draft
        self.site = site
        self.table = table
        self.member = member
        self.game = table.game
        self.row = table.row
        self.namer = SeatNamer(table, member)
        whole = draft.whole_history
        self.events = table.events_for(member, 0) if whole else table.unseen_by(member)
        kind = draft.kind or self._kind()
        self.mail = ComposedMail(kind, subject_of(draft, kind), list(draft.blocks))

    def compose(self) -> ComposedMail:
        gone = self.member.role == Role.GONE and self.mail.kind != "result"
        if gone or self.row.status == Status.CLOSED:
            self._add(*self._news())
        elif self.member.role == Role.INVITED:
            self._invitation()
        elif not self.table.started:
            self._lobby()
        else:
            self._game(self.table.view(self.member))
        return self.mail

    def _kind(self) -> Kind:
        table, member = self.table, self.member
        if table.waits_for(member):
            return "turn"
        just_ended = self.row.ended == table.now and play.hears_of_the_end(table, member)
        if table.started and not table.live and (just_ended or self.draft.show_result):
            return "result"
        if member.role == Role.INVITED and table.live and not self.draft.is_answer:
            return "invitation"
        moved_on = table.started and table.live and member.role != Role.GONE and table.new_events
        return "info" if self.draft.is_answer and not moved_on else "update"

    def _add(self, *blocks: Block) -> None:
        self.mail.blocks += blocks

    def _time(self, moment: float) -> str:
        return format_time(moment, self.draft.person.timezone)

    def _named(self, text: str) -> str:
        return with_names(self.table, self.namer.text(text), self.member)

    def _news(self, shown: Sequence[Block] = ()) -> list[Block]:
        """What happened, less any words that are `shown` anyway."""
        repeated = {block.text for block in shown if isinstance(block, Quote)}
        blocks: list[Block] = []
        lines: list[str] = []
        for event in self.events:
            if event.speaker_id and self.member.role == Role.GONE:
                continue  # they may have left to be rid of the talk
            if event.text:
                if not lines:
                    blocks.append(Items(lines))
                lines.append(self._named(event.text))
            for caption, words in event.quotes:
                if event.speaker_id or words not in repeated:
                    blocks.append(Quote(self._named(caption), words))
                    lines = []
        return [LongSection("history", blocks)] if blocks else []

    # Before the start

    def _invitation(self) -> None:
        game, row = self.game, self.row
        self._add(
            Text(f"You are invited {self._occasion()} to play {game.title} by mail.", "strong"),
            *self._news(),
            Text(f"The table is for {row.players}. {pace(row, game)} You play by replying."),
            *self._who_is_in(),
            *outlook(self.table),
            reply_options(("To play", "JOIN"), ("To say no", "DECLINE")),
            Heading("How it goes"),
            Items(game.pitch),
            Text(" ".join([game.revealed, *game.describe(row.setup)])),
        )
        if seats := lobby.free_claims(self.table):
            self._add(Text(f"To pick a seat, reply JOIN AS and one of {listing(seats, 'or')}."))
        self._add(reply_options(("For the full rules", f"RULES {game.name}"), main=False))
        self.mail.footer += [
            f"This invitation lapses on {self._time(row.expires or 0)}.",
            "To get no more mail from us, reply UNSUBSCRIBE.",
        ]
        self._luck()

    def _who_is_in(self) -> list[Block]:
        """A name is free text, so only somebody who has written to us is shown any."""
        people = [self.table.people.get(member.id) for member in self.table.seated]
        names = [f'"{person.known_as}"' if person else "a bot" for person in people]
        return [Text(f"Seated so far: {listing(names)}.")] if names and self.draft.is_answer else []

    def _occasion(self) -> str:
        """A host's address is shown only to those whose addresses the host knew."""
        if self.member.supplied and (host := self.table.host):
            return f"by {self.table.people[host.id].address}"
        theirs = select(Table.name).join(Member).where(Member.person_id == self.member.person_id)
        earlier = self.table.session.exec(theirs.where(Table.rematch == self.row.name)).first()
        return f"to a rematch of {earlier or 'your last game'},"

    def _lobby(self) -> None:
        table, row, member = self.table, self.row, self.member
        seated = listing([label(table, other, member) for other in table.seated]) or "nobody"
        self._add(
            *self._news(),
            Text(waiting_for(table, member), "strong"),
            Text(f"Seated so far: {seated}. It starts when all {row.players} are here."),
            Text(" ".join([pace(row, self.game), *self.game.describe(row.setup)])),
            *outlook(table),
            *(faster_offer(self.site, table) if member is table.host else ()),
            *(recommendation(table) if member is table.host else ()),
        )
        if row.open_seats:
            self._add(Text(f"Anyone can take an open seat by sending JOIN {row.name} to us."))
        hints = [("To leave", "LEAVE")]
        if member is table.host:
            hints = [("To invite somebody", "INVITE <address>"), ("To seat a bot", "INVITE bot")]
            hints = hints if lobby.has_room(table) else []
            if lobby.can_start(table):
                hints.append(("To begin with those seated", "START"))
            hints.append(("To call it off", "CLOSE"))
        self._add(reply_options(*hints, main=bool(lobby.empty_seats(table))))
        if member is table.host:
            how = "Until the start you can change an option by replying with it, as in deadline=1d."
            self._add(Text(f"{how} They are listed under HELP {self.game.name}.", "small"))
        closes = self._time(row.expires or 0)
        self.mail.footer.append(f"If it is not full by {closes}, the table closes.")
        self._luck()

    def _luck(self) -> None:
        """The long hash goes into a member's first mail, and after that only into the history."""
        mailed = select(Ticket.token).where(Ticket.member_id == self.member.id).limit(1)
        if self.draft.whole_history or not self.table.session.exec(mailed).first():
            bound_to = commitment(self.row.seed)
            self.mail.small_print.append(f"The luck of this game is bound to {bound_to}.")
        if mine := self.member.contribution:
            self.mail.small_print.append(f"Your own mail added {mine} to the luck.")

    # From the start

    def _game(self, view: object) -> None:
        table, member, game = self.table, self.member, self.game
        is_result = self.mail.kind == "result"
        dossier = self.namer.blocks(table.dossier) if is_result else []
        all_told = dossier or (is_result and table.match.over)
        shown = [] if all_told else self.namer.blocks(game.show(view))
        whole, asked = self.draft.whole_history, table.waits_for(member)
        self._add(*self._headline())
        if self.mail.kind == "reminder":
            self._add(*away_hint(member))
        self._add(*resume_hint(table, member))
        if is_result:
            self._final_scores()
        if news := self._news(shown):
            self._add(Heading("The whole story" if whole else "What happened"), *news)
            self._add(*([] if whole else mute_hint(table, member, self.events)))
        self._add(*(sheet_blocks(table, member) if asked else ()))
        self._add(*(block for block in shown if not (asked and block.with_question)))
        if table.live:
            self._replies()
            if table.started_now:
                self._introduction()
        elif is_result:
            self._result(dossier)
        players = [label(table, other, member) for other in table.seated]
        self.mail.footer += [f"At the table: {listing(players)}.", *game.describe(self.row.setup)]
        if not member.seen or table.started_now or whole:
            self._luck()
        self.mail.small_print.append(f"The seal of the moves so far is {table.public_seal}.")
        if self.draft.person.wants_json:
            self.mail.attachments.append(state_attachment(table, member))

    def _introduction(self) -> None:
        """The seats may not be those that were planned, and against bots no mail came before."""
        table = self.table
        if (
            self.member is table.host
            and table.row.host_plays
            and len(table.people) < len(table.members)
        ):
            self._add(Heading("How it goes"), Items(self.game.pitch))  # a host gets no invitation
            self._add(*recommendation(table))
        elif outlook(table):
            self._add(Heading("What to expect"))
        self._add(*outlook(table))

    def _headline(self) -> list[Block]:
        table, member = self.table, self.member
        if not table.live:
            left = [Text(f"You were {member.seat}, until you left the table.")]
            return [Text(self._verdict(), "strong"), *(left if member.role == Role.GONE else [])]
        if decision := decision_blocks(table, member, self.mail.blocks):
            # An error has a question or a verdict of its own above this one.
            return [Heading("Still open"), *decision] if self.mail.kind == "error" else decision
        who = f"You are {member.seat}." if member.role == Role.SEATED else "You are watching."
        until = "are BACK" if member.on_holiday else "reply"
        stand_in = f" A bot is standing in for you until you {until}." * member.stand_in
        return [
            Text(f"{who} {self._named(waiting_for(table, member))}{stand_in}"),
            *sheet_blocks(table, member),
        ]

    def _replies(self) -> None:
        member = self.member
        if member.role != Role.SEATED:
            if member is self.table.host:
                self.mail.footer.append("As its host, you can NUDGE, EXTEND 2d, PAUSE and RESUME.")
            return
        if member.orders:
            self._add(Heading("Your standing orders"), Items(numbered_orders(member), secret=True))
        if self.mail.kind == "update" and (self.draft.is_answer or self.table.started_now):
            self._add(*orders_hint(self.table, member))  # their wait begins here
        if extras := [self.namer.choice(extra) for extra in play.open_extras(self.table, member)]:
            notes = dict.fromkeys(extra.note for extra in extras if extra.note)
            self._add(Heading("At any time"), first_of_each_group(extras))
            self._add(*(Text(self.namer.text(note), "small") for note in notes))
        self.mail.footer.append("You can answer in your own words. Lost? Reply HELP or RULES.")

    def _verdict(self) -> str:
        if not self.table.match.over:
            return "The game was ended early, with no winner."
        winners = [self.table.seat_holder(seat) for seat in self._winners()]
        if winners == [self.member]:
            return "The game is over, and you have won!"
        names = listing([label(self.table, winner, self.member) for winner in winners])
        if len(winners) > 1:
            return f"The game is over. The win is shared by {names}."
        return f"The game is over. {f'The winner is {names}.' if names else 'Nobody wins.'}"

    def _winners(self) -> Sequence[str]:
        match = self.table.match
        return self.game.winners(match.state) if match.over else []

    def _final_scores(self) -> None:
        table = self.table
        scores = self.game.scores(table.match.state)
        places = standings.places(scores, self._winners())
        ranked = sorted(table.seated, key=lambda member: places[member.seat or ""])
        rows = [[label(table, m, self.member), str(scores[m.seat or ""])] for m in ranked]
        self._add(Heading("Final scores"), Grid(["Player", "Score"], rows))

    def _result(self, dossier: list[Block]) -> None:
        self._add(*([LongSection("dossier", dossier)] if dossier else []))
        self._add(*rematch_offer(self.site, self.table, self.member))
        self.mail.attachments.append(record_attachment(self.table))
        self.mail.footer.append("Anyone can check the attached record: pbem verify record.json")
