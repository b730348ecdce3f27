"""What an actor's words are read against: their place at a table, and what is open to them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from pbem.kit import Choice, Command, Move, Refusal
from pbem.kit.match import AnyGame
from pbem.kit.talk import SAY
from pbem.reading.names import Names
from pbem.reading.phrases import everyday
from pbem.reading.sentences import words_of
from pbem.reading.situation import LegalMove, Situation
from pbem.referee.actor import Actor, ReplyContext
from pbem.referee.commands import naming
from pbem.referee.commands.catalogue import Catalogue, Position, SiteCommand, catalogue
from pbem.referee.site import Site
from pbem.referee.tables import lobby, sheets, talk
from pbem.referee.tables.locked_table import LockedTable, Membership
from pbem.referee.tables.names import given_name, names_by_seat
from pbem.referee.tables.play import is_asked_to_vote, open_extras, talk_among
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member, Role

OTHER_POSITIONS: list[Callable[[Transaction, Actor], Position | None]] = []
"""Each gives the actor's position, if their mail is about something other than a table."""
_NO_TABLE = "To write to other players, reply to a mail of the game that you share."
_NO_TALK_IN_THE_RULES = "Here your words reach the other players only as part of a move."


def membership_of(tx: Transaction, actor: Actor) -> Membership | None:
    """Their place at the table of their context, if they still have that place."""
    table = tx.table(actor.context.table_id) if actor.context.table_id else None
    member = table.member_for(actor.person.id) if table else None
    is_theirs = table and member and member.id == actor.context.member_id
    return Membership(table, member) if table and member and is_theirs else None


def catalogue_for(tx: Transaction, context: ReplyContext) -> Catalogue:
    table = tx.table(context.table_id) if context.table_id else None
    if not table:
        return catalogue(tx.site, None, started=False)
    return catalogue(tx.site, table.game, started=table.started, over=not table.live)


def as_of_now(tx: Transaction, actor: Actor) -> ReplyContext:
    """The context of a question, which names today's players. For a mail with no token, that
    question is also the first to be sent while their decision is open."""
    context, here = actor.context, membership_of(tx, actor)
    if not here or not here.table.started:
        return context
    now = here.table.context_for(here.member)
    if context.by_token or context.asked is not None:
        return replace(context, holders=now.holders)
    return replace(now, by_token=False, orders=())


def situation_of(tx: Transaction, actor: Actor, own_name: str = "") -> Situation:
    context, known = actor.context, catalogue_for(tx, actor.context)
    table, member = membership_of(tx, actor) or (None, None)
    position = _position(table, member, context) if table and member else Position(0)
    for position_of in OTHER_POSITIONS:
        position = position_of(tx, actor) or position
    if context.unplaced:
        position = Position.FINISHED
    elif not (context.by_token and position):
        position |= Position.OUTSIDE if actor.person.proved else Position.STRANGER
    answers, anytime = _listened_for(known, position)
    own_name = f"{actor.person.name or ''} {own_name}"
    situation = Situation(
        known.grammar,
        known.elsewhere,
        answers=answers,
        anytime=anytime,
        own_name=own_name,
        own_address=actor.person.address or "",
        was_asked=context.by_token,
        spoken_to=context.spoken_to,
        questioned=context.questioned,
        why_no_talk="" if context.unplaced else _NO_TABLE,
        acquaintances=cache(lambda: _acquaintances(tx, actor, table) - set(words_of(own_name))),
    )
    if context.reply_with:
        heading = known.grammar.parse(context.reply_with)
        others = [each for each in anytime if not each.text]
        return replace(situation, reply_to=heading, spoken_to=True, anytime=others)
    if not table or not member:
        return situation
    situation = replace(situation, our_marks=_marks_of(tx.site, table))
    if not table.in_play:
        return _with_table_talk(situation, context, table, member)
    names = {seat: name for seat, name in names_by_seat(table).items() if seat != member.seat}
    situation = replace(
        situation,
        names=Names(names, table.game.seat_names),
        own_seat=member.seat,
        other_seats=[m.seat for m in table.seated if m.seat and m is not member],
    )
    if Position.PLAYING not in position:
        return replace(situation, why_no_talk=talk.NO_SEAT)
    view, game = table.view(member), table.game
    # Once their sheet is in, a talk mail asks nothing, so a plain yes is for the speaker.
    is_open = table.waits_for(member) if context.spoken_to else table.listens_to(member)
    is_current = is_open and (not context.by_token or context.asked == member.asked)
    choices = game.choices(view) if is_current else ()
    extras = open_extras(table, member)
    sheet = sheets.sheet_of(table, member) if is_current else ()
    on_sheet = [choice for part in sheet for choice in part.choices]
    legal, drafts = _sort_choices(game, [*(on_sheet or choices), *extras])
    saw_sheet = context.decision == member.decision
    is_late = not is_current and (table.waits_for(member) or context.asked is not None)
    return replace(
        _with_conversations(situation, context, table, member),
        answers=[
            *(c for c in game.commands if c.answers and (c in legal or c in drafts)),
            *answers,
        ],
        anytime=[
            *(c for c in game.commands if not c.answers and (c in drafts or not c.talk)),
            *situation.anytime,
        ],
        legal=legal,
        sheet=sheet if saw_sheet else [replace(part, sealed=None) for part in sheet],
        drafts=drafts,
        proposer=_proposer(choices, extras),
        why_no_talk="" if talk_among(extras, table) else _NO_TALK_IN_THE_RULES,
        has_other_decision=is_late,
        acquaintances=tuple if is_late else situation.acquaintances,  # a name is then no guest's
    )


def _with_table_talk(
    situation: Situation, context: ReplyContext, table: LockedTable, member: Member
) -> Situation:
    """After the game, words that fit nothing else are offered to the whole table."""
    others = {table.handle(other): other for other in table.company if other is not member}
    known = {h: m for h, m in others.items() if not (m.role == Role.INVITED and m.supplied)}
    names = {handle: name for handle, m in known.items() if (name := given_name(table, m))}
    situation = replace(
        situation,
        names=Names(names, [*others, *(table.game.seat_names if table.started else ())]),
        own_seat=member.seat if table.started else None,
        other_seats=list(others),
        why_no_talk=talk.why_not(table, member),
    )
    if situation.why_no_talk:
        return situation
    situation = _with_conversations(situation, context, table, member)
    is_a_reply = table.started and context.by_token and not context.spoken_to
    return replace(
        situation,
        anytime=[talk.tell_at(table.game), SAY, *situation.anytime],
        conversations=situation.conversations or ([Move(SAY)] if is_a_reply else []),
    )


def _with_conversations(
    situation: Situation, context: ReplyContext, table: LockedTable, member: Member
) -> Situation:
    shown = [talk.reply_heading(table, member, name) for name in context.conversations]
    latest = [o for name in context.conversations[:1] for o in talk.others_in(table, member, name)]
    return replace(
        situation,
        conversations=list(filter(None, shown)),
        reply_to=shown[0] if context.spoken_to and len(shown) == 1 else None,
        reply_readers=[table.handle(other) for other in latest],
    )


def _acquaintances(tx: Transaction, actor: Actor, table: LockedTable | None) -> set[str]:
    """It reads all their past games, so it is called only once a mail may hold a name."""
    tournament_id = actor.context.tournament_id
    known = naming.people_at(table) if table else naming.entrants_of(tx, tournament_id)
    if actor.person.proved:
        known += naming.friends_of(tx, actor.person)
    names = (name for each in known if each.person is not actor.person for name in each.names)
    return {name for name in names if not everyday.has(name)}


def _marks_of(site: Site, table: LockedTable) -> str:
    subject, reply_address = f"{table.game.title} at {table.row.name}", site.address.split("@")[0]
    return "|".join(map(re.escape, [subject, site.address, f"{reply_address}+", "X-PBEM-"]))


def _proposer(choices: Sequence[Choice], extras: Sequence[Choice]) -> str | None:
    """The one seat that all the answers are about, if the game offers a way to write to it."""
    seats = (seat for extra in extras if extra.draft for seat in extra.about)
    return next((s for s in seats if choices and all(s in each.about for each in choices)), None)


@lru_cache(maxsize=256)
def _listened_for(known: Catalogue, position: Position) -> tuple[Sequence[Command], ...]:
    """The site's commands for `Situation.answers` and `anytime` there."""
    own = [each for each in known.elsewhere.commands if isinstance(each, SiteCommand)]
    answers = [each for each in own if each.answers_at & position]
    return answers, [each for each in own if each.plain_at & position and each not in answers]


def _position(table: LockedTable, member: Member, shown: ReplyContext) -> Position:
    if not table.live:
        return Position.FINISHED
    if member is table.host and not table.started:
        return Position.OPENING
    hosting = Position.HOSTING if member is table.host else Position(0)
    if hosting and not lobby.has_a_person_moved(table):
        hosting |= Position.UNMOVED
    if member.role != Role.SEATED:
        return Position.INVITED if member.role == Role.INVITED else Position.WATCHING | hosting
    voting = Position.VOTING if shown.voting and is_asked_to_vote(table, member) else Position(0)
    return Position.PLAYING | hosting | voting if table.started else Position.JOINED


@lru_cache(maxsize=1024)
def _offered_move(game: AnyGame, command: str) -> Move:
    """A game offers the same few commands at every table."""
    return game.grammar.parse(command)


def _sort_choices(
    game: AnyGame, choices: Iterable[Choice]
) -> tuple[dict[Command, list[LegalMove]], dict[Command, str]]:
    """The whole moves, and for each form the text that its draft holds, if any."""
    legal: dict[Command, list[LegalMove]] = {}
    drafts: dict[Command, str] = {}
    for choice in choices:
        if choice.draft is None and "<" not in choice.command:
            move = _offered_move(game, choice.command)
            legal.setdefault(move.command, []).append(LegalMove(**vars(choice), move=move))
            continue
        for command in game.commands:
            if choice.command.startswith(f"{command.name} "):
                try:
                    drafts[command] = game.grammar.parse(choice.draft or "").text
                except Refusal:
                    drafts[command] = ""
    return legal, drafts
