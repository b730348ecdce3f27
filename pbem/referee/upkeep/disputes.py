"""Reports and messages for the moderators. One who plays at the table reads them after the game."""

from collections.abc import Iterator
from itertools import zip_longest

from pbem.kit.page import Block, Heading, Quote, Text
from pbem.referee.notice import LongSection, reply_options, tell
from pbem.referee.tables.lifecycle import GameEnded
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep.alerts import moderators
from pbem.store.models import Member, Person


def report(tx: Transaction, table: LockedTable, reporter: Member, seat: str, reason: str) -> bool:
    """Gives whether the words themselves have to wait for the game's end."""
    free = [each for each in moderators(tx) if not (table.in_play and table.has_seated(each))]
    if not free:
        _keep_for_the_end(table, reporter, seat, reason)
        news = Text(f"At {table.row.name}, somebody reports {seat}.", "strong")
        why = Text(
            "You play there, so the words and the reason could show you a secret. You get them "
            "when the game ends. Until then the operator can rule on the table with pbem admin."
        )
        tell(tx, moderators(tx), f"A report from {table.row.name}", news, why)
        return True
    writer = table.people[reporter.id]
    borders = tx.behind_a_border(writer) if reason else {}  # it must not be a way across one
    readers = [each for each in free if each.id not in borders]
    _send_report(tx, readers or free, table, reporter, seat, reason if readers else "")
    if not readers:
        pass_on(tx, writer, reason)
    return False


def pass_on(tx: Transaction, writer: Person, text: str) -> LockedTable | None:
    """Gives the table for whose end the words have to wait, if any."""
    everyone, borders = moderators(tx), tx.behind_a_border(writer)
    if free := [each for each in everyone if each.id not in borders]:
        _send_message(tx, free, writer, text)
        return None
    table = tx.table(borders[everyone[0].id].id)
    _keep_for_the_end(table, next(m for m in table.members if m.person_id == writer.id), None, text)
    news = Text(
        f"Somebody at {table.row.name} has written to the moderators. No words may pass "
        "between you outside that game, so you get them when it ends."
    )
    tell(tx, everyone, "A message from a player", news)
    return table


def from_a_moderator(tx: Transaction, readers: list[Person], title: str, text: str) -> None:
    how = Text("Your reply to this mail goes to the moderators.")
    tell(tx, readers, title, Quote("From a moderator", text), how, reply_with="MODERATORS")


def _keep_for_the_end(table: LockedTable, writer: Member, seat: str | None, text: str) -> None:
    item = {"member_id": writer.id, "seat": seat, "text": text}
    table.row.held_for_moderators = [*(table.row.held_for_moderators or ()), item]


def on_game_ended(tx: Transaction, ended: GameEnded) -> None:
    table = tx.table(ended.table_id)
    for item in table.row.held_for_moderators or ():
        writer = next(member for member in table.members if member.id == item["member_id"])
        if item["seat"]:
            _send_report(tx, moderators(tx), table, writer, item["seat"], item["text"])
        else:
            _send_message(tx, moderators(tx), table.people[writer.id], item["text"])
    table.row.held_for_moderators = None


def _send_report(
    tx: Transaction, to: list[Person], table: LockedTable, reporter: Member, seat: str, reason: str
) -> None:
    name, writer = table.row.name, table.people[reporter.id]
    if seat.startswith("#"):
        holders = [table.named(seat)]
        whom = seat = f'"{table.people[holders[0].id].known_as}"'
        banned = str(holders[0].person_id)
    else:
        holders = [m for m in table.members if table.handle(m) == seat and m.person_id]
        whom, banned = f"{holders[-1].name} ({seat})" if holders else seat, f"{name} {seat}"
    who = writer.known_as + (f" ({reporter.seat})" if table.started and reporter.seat else "")
    blocks: list[Block] = [Text(f"At {name}, {who} reports {whom}.", "strong")]
    if reason:
        blocks.append(Quote("Their reason", reason))
    if holders and (words := list(_words_of(table, reporter, holders, seat))):
        blocks += [Text("This is what they wrote or changed."), LongSection("words", words)]
    else:
        blocks.append(Text("No words came from them."))
    how_to_ban = Text(
        "That seat has changed hands. To ban one of its players, send ADMIN BAN and their number."
        if holders[1:]
        else f"To ban that player from the site, send ADMIN BAN {banned}"
    )
    _send(tx, to, writer, f"A report from {name}", *blocks, how_to_ban)


def _send_message(tx: Transaction, to: list[Person], writer: Person, text: str) -> None:
    _send(tx, to, writer, "A message from a player", Quote(f'From "{writer.known_as}"', text))


def _send(tx: Transaction, to: list[Person], writer: Person, title: str, *blocks: Block) -> None:
    answer = f"ADMIN ANSWER {writer.id}"
    how = reply_options(("To answer the writer, just reply, or send", f"{answer} <message>"))
    tell(tx, to, title, *blocks, how, reply_with=answer)


def _words_of(
    table: LockedTable, reporter: Member, holders: list[Member], seat: str
) -> Iterator[Block]:
    """The talk that reached the reporter and the words of moves, each under whoever wrote it."""
    events = table.events()
    has_played = table.has_game and table.started and holders[0].seat == seat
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
