"""Commands that only ask."""

from collections.abc import Iterable

from sqlmodel import col, select

from pbem.kit import Command, Move, Refusal
from pbem.kit.page import Block, Facts, Heading, Items, Text
from pbem.kit.words import count, did_you_mean, listing
from pbem.referee.call import Call
from pbem.referee.commands.catalogue import Trust, catalogue, command
from pbem.referee.lobby import table_options
from pbem.referee.standings import show_standings
from pbem.referee.telling import pace, waiting_for
from pbem.store.models import Status, Table

TOPICS = {
    "general": "For anyone",
    "starting": "Getting into a game",
    "table": "At a table",
    "orders": "Moves left in advance",
    "host": "For the table's host",
    "settings": "Your settings",
    "admin": "For moderators",
}
_MOST_LISTED = 30


def _forms(commands: Iterable[Command]) -> Facts:
    return Facts([(each.summary, each.form) for each in commands])


@command("HELP [<topic>]", "This help, or a part of it", "general", needs=Trust.NONE)
def help_(call: Call, move: Move) -> None:
    site, topic = call.work.site, move.get("topic")
    specs = catalogue(site, None, started=False).specs
    sections: dict[str, list[Block]] = {
        name: [Heading(title), _forms(each for each, spec in specs.items() if spec.topic == name)]
        for name, title in TOPICS.items()
    }
    for game in site.games.values():
        options = [*table_options(game, site.min_deadline), *game.options]
        sections[game.name] = [
            Heading(f"The moves of {game.title}"),
            _forms(game.commands),
            Heading(f"The options of NEW {game.name}"),
            Items([f"{option.name}=… {option.summary}: {option.expects}" for option in options]),
        ]
    call.letter.subject = "How to play by mail"
    if topic is None or topic == "me":
        first = site.first_game
        call.say(f"You can play {listing([game.title for game in site.games.values()])} here.")
        call.say("Write one command to a line, in any letter case. To make a move, just reply.")
        call.letter.notes.append(
            Facts(
                [
                    ("To play with a friend", f"NEW {first} WITH friend@example.org"),
                    ("To try it alone", f"NEW {first} bots=1"),
                ]
            )
        )
        if call.person.address not in site.moderators:
            sections["admin"] = [Text("The moderators' commands are under HELP admin.", "small")]
        call.letter.notes += [block for section in sections.values() for block in section]
        return
    commands = [*specs, *(each for game in site.games.values() for each in game.commands)]
    named = [each for each in commands if topic.upper() in each.name.split()]
    if topic not in sections and not named:
        known = [*sections, *(each.name.split()[0].lower() for each in commands)]
        raise Refusal(
            f"There is no help on that.{did_you_mean(topic, known)} Name a command, or one of "
            f"{listing(list(sections), 'or')}."
        )
    call.letter.notes += sections.get(topic) or [_forms(named)]


@command("RULES [<game>]", "A game's rules", "general", needs=Trust.NONE)
def rules(call: Call, move: Move) -> None:
    games = call.work.site.games
    if name := move.get("game"):
        game = games[name]
    elif call.context.by_token:
        game = call.room().game
    else:
        raise Refusal(f"Which game? Send {listing([f'RULES {name}' for name in games], 'or')}.")
    call.letter.subject = f"The rules of {game.title}"
    call.letter.notes += game.rules()


@command("LIST", "The tables open to anyone", "general", needs=Trust.NONE)
def list_(call: Call, move: Move) -> None:
    tables = call.work.session.exec(
        select(Table)
        .where(Table.status == Status.FORMING, Table.open_seats > 0)
        .where(col(Table.game).in_(call.work.site.games))
        .order_by(col(Table.id).desc())
        .limit(_MOST_LISTED)
    ).all()
    call.letter.subject = "Open tables"
    call.say("These tables have seats free." if tables else "No table is open. NEW opens one.")
    for table in tables:
        game = call.work.site.games[table.game]
        call.say(
            f"At {table.name}: {game.title} for {table.players}, with "
            f"{count(table.open_seats, 'seat')} free. {pace(table)}"
        )
        call.letter.offer("To take a seat", f"JOIN {table.name}")


@command("GAMES", "Your tables", "general")
def games(call: Call, move: Move) -> None:
    places = call.work.places(call.person)
    call.letter.subject = "Your tables"
    call.say(f"You are at {count(len(places), 'table')}." if places else "You are at no table.")
    for room, member in places:
        state = "It is your move." if room.awaits(member) else waiting_for(room, member)
        call.say(f"At {room.table.name}: {room.game.title}. {state}")
        call.letter.offer("To see it", f"STATUS {room.table.name}")


@command("STANDINGS <game>", "The best players", "general")
def standings(call: Call, move: Move) -> None:
    # A name can be changed at any time, and so could carry words to a player at one's table.
    renamed = {
        person.id
        for room, _ in call.work.places(call.person)
        for member in room.seated
        if room.started and (person := room.people.get(member.id))
        if person.known_as != member.name and person is not call.person
    }
    game = call.work.site.games[move["game"]]
    call.letter.subject = f"The standings in {game.title}"
    call.letter.notes += show_standings(call.work.session, game, call.person, renamed)
