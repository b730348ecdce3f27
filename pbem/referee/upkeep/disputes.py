"""Reports and messages for the moderators. One who plays at the table reads them after the game."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from pbem.kit.page import Block, Heading, Quote
from pbem.referee.notice import LongSection, Notice
from pbem.referee.tables.lifecycle import GameEnded
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member, Person


def moderators(tx: Transaction) -> list[Person]:
    return [tx.person(address) for address in tx.site.moderators]


def report(
    tx: Transaction, table: LockedTable, reporter: Member, seat: str, reason: str
) -> tuple[list[Notice], bool]:
    """Gives the notices, and whether the words themselves have to wait for the game's end."""
    everyone = moderators(tx)
    if free := [each for each in everyone if not (table.in_play and table.has_seated(each))]:
        writer = table.people[reporter.id]
        borders = tx.behind_a_border(writer)  # a reason must not be a way across one
        if reason and all(each.id in borders for each in free):
            bare = [_report(each, table, reporter, seat, "") for each in free]
            return bare + pass_on(tx, writer, reason)[0], False
        free = [each for each in free if not (reason and each.id in borders)]
        return [_report(each, table, reporter, seat, reason) for each in free], False
    _keep_for_the_end(table, {"member_id": reporter.id, "seat": seat, "text": reason})
    notices = [Notice(each, f"A report from {table.row.name}") for each in everyone]
    for notice in notices:
        notice.say(f"At {table.row.name}, somebody reports {seat}.", "strong")
        notice.say(
            "You play there, so the words and the reason could show you a secret. You get them "
            "when the game ends. Until then the operator can rule on the table with pbem admin."
        )
    return notices, True


def pass_on(tx: Transaction, writer: Person, text: str) -> tuple[list[Notice], LockedTable | None]:
    """Gives the notices, and the table for whose end the words have to wait, if any."""
    everyone = moderators(tx)
    borders = tx.behind_a_border(writer)
    if free := [each for each in everyone if each.id not in borders]:
        return [_message(each, writer, text) for each in free], None
    table = tx.table(borders[everyone[0].id].id)
    member = next(each for each in table.members if each.person_id == writer.id)
    _keep_for_the_end(table, {"member_id": member.id, "seat": None, "text": text})
    notices = [Notice(each, "A message from a player") for each in everyone]
    for notice in notices:
        notice.say(
            f"Somebody at {table.row.name} has written to the moderators. No words may pass "
            "between you outside that game, so you get them when it ends."
        )
    return notices, table


def from_a_moderator(reader: Person, title: str, text: str) -> Notice:
    notice = Notice(reader, title, [Quote("From a moderator", text)], reply_with="MODERATORS")
    notice.say("Your reply to this mail goes to the moderators.")
    return notice


def on_game_ended(tx: Transaction, ended: GameEnded) -> list[Notice]:
    table = tx.table(ended.table_id)
    kept, table.row.held_for_moderators = table.row.held_for_moderators or [], None
    members = {member.id: member for member in table.members}
    return [
        _report(moderator, table, members[each["member_id"]], each["seat"], each["text"])
        if each["seat"]
        else _message(moderator, table.people[each["member_id"]], each["text"])
        for each in kept
        for moderator in moderators(tx)
    ]


def _keep_for_the_end(table: LockedTable, item: dict[str, Any]) -> None:
    table.row.held_for_moderators = [*(table.row.held_for_moderators or ()), item]


def _report(
    moderator: Person, table: LockedTable, reporter: Member, seat: str, reason: str
) -> Notice:
    name = table.row.name
    notice = Notice(moderator, f"A report from {name}")
    holders = [
        member for member in table.members if table.handle(member) == seat and member.person_id
    ]
    if is_seatless := seat.startswith("#"):
        holders = [table.named(seat)]
        seat = f'"{table.people[holders[0].id].known_as}"'
    who = table.people[reporter.id].known_as
    who += f" ({reporter.seat})" if table.started and reporter.seat else ""
    whom = f"{holders[-1].name} ({seat})" if holders and not is_seatless else seat
    notice.say(f"At {name}, {who} reports {whom}.", "strong")
    if reason:
        notice.blocks.append(Quote("Their reason", reason))
    words = list(_words_of(table, reporter, holders, seat)) if holders else []
    notice.say("This is what they wrote or changed." if words else "No words came from them.")
    if words:
        notice.blocks.append(LongSection("words", words))
    banned = holders[0].person_id if is_seatless else f"{name} {seat}"
    notice.say(
        "That seat has changed hands. To ban one of its players, send ADMIN BAN and their number."
        if holders[1:]
        else f"To ban that player from the site, send ADMIN BAN {banned}"
    )
    _how_to_answer(notice, table.people[reporter.id])
    return notice


def _message(moderator: Person, writer: Person, text: str) -> Notice:
    notice = Notice(moderator, "A message from a player")
    notice.blocks.append(Quote(f'From "{writer.known_as}"', text))
    _how_to_answer(notice, writer)
    return notice


def _how_to_answer(notice: Notice, writer: Person) -> None:
    notice.reply_with = f"ADMIN ANSWER {writer.id}"
    notice.suggest("To answer the writer, just reply, or send", f"{notice.reply_with} <message>")


def _words_of(
    table: LockedTable, reporter: Member, holders: list[Member], seat: str
) -> Iterator[Block]:
    """The talk that reached the reporter and the words of moves, each under whoever wrote it."""
    events, has_played = (
        table.events(),
        table.has_game and table.started and holders[0].seat == seat,
    )
    has_moves = has_played and (reporter.seat or not table.live)  # a watcher was sent none
    if has_moves:
        yield from table.game.words_from(table.view(reporter), seat)
    shown = 0
    for holder, until in zip_longest(holders, (later.first_entry for later in holders[1:])):
        if holders[1:]:
            yield Heading(f'By "{holder.name}", who is player {holder.person_id}')
        for event in events:
            if event.speaker_id == holder.id and {"*", audience_of(reporter)} & set(event.audience):
                yield from (Quote(f"From {seat}", text) for _, text in event.quotes)
        so_far = table.game.words_by(table.facts(until), seat) if has_moves else ()
        yield from so_far[shown:]
        shown = len(so_far)
