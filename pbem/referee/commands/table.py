"""Commands at a table: a game's own, and those that every game has."""

from copy import deepcopy
from dataclasses import replace

from pbem.kit import Move, Refusal
from pbem.kit.match import Entry
from pbem.kit.page import Quote
from pbem.kit.script import read_script
from pbem.referee import departures, limits, play, talk
from pbem.referee.call import Call
from pbem.referee.commands.catalogue import Trust, catalogue, command
from pbem.referee.guard import guard_text
from pbem.referee.room import Room, private
from pbem.store.models import Member

_MOST_REPORTED = 30


def game_command(call: Call, move: Move) -> None:
    room, member = call.seat(while_paused=move.command.talk)
    if move.command not in room.game.commands:  # it was read before its table was known
        move = room.game.grammar.parse(str(move))
    guard_text(room, member, move.text)
    if move.command.talk:
        talk.speak(room, member, move)
        call.say("Your message is on its way.")
        return
    assert member.seat
    if move.command.answers and member.stand_in:
        raise Refusal("A bot was standing in for you, so that came too late.")
    room.match.check_turn(member.seat, move)
    if move.command.answers and not call.answers_what_is_asked(member):
        raise Refusal(
            "Your mail does not answer the question that is open now, so it might not be what you "
            "want. See how things stand below, and reply to this mail."
        )
    play.make_move(room, member, move)
    call.say(f"You played: {move.heading()}")


@command("STATUS [<table>]", "How a table stands", "table", aliases=("SUMMARY",))
def status(call: Call, move: Move) -> None:
    room, _ = call.place(move.get("table"))
    if room.started and not room.live:
        call.letter.kind = "result"


@command("HISTORY", "All that you have seen happen there", "table")
def history(call: Call, move: Move) -> None:
    call.place()
    call.letter.whole_history = True


@command("CHECK <attempt>", "Try a move without playing it", "table")
def check(call: Call, move: Move) -> None:
    room, member = call.seat()
    assert member.seat
    known = catalogue(call.work.site, room.game, started=True)
    script = read_script([move["attempt"]], known.grammar, known.elsewhere)
    if not script.moves:
        advice = script.doubts[0].advice if script.doubts else "For example: CHECK PASS"
        raise Refusal(f"I cannot read that as a move. {advice}")
    tried = script.moves[0]
    call.require_text_on_its_line(tried)
    call.say(f"That reads as: {tried.heading()}")
    if tried.text:
        call.letter.notes.append(Quote("With this text", tried.text))
    # Whether a move is refused never depends on a secret, so a trial on a copy shows none.
    trial = replace(room.match, state=deepcopy(room.match.state))
    try:
        if tried.command.talk:
            room.game.route(trial.state, member.seat, tried)
        elif tried.command not in known.specs:
            trial.apply(Entry("move", member.seat, str(tried)))
    except Refusal as refusal:
        call.say(f"It is not legal now. {refusal} Nothing was played.")
    else:
        call.say(f"{'' if tried.command in known.specs else 'It is legal. '}Nothing was played.")


@command(
    "RESIGN",
    "Leave a game for good; a bot takes your seat",
    "table",
    needs=Trust.SURE,
    aliases=("WITHDRAW",),
    fruitful=True,
)
def resign(call: Call, move: Move) -> None:
    room, member = call.seat()
    departures.leave(room, member)
    call.say(f"You have resigned from {room.table.name}, and a bot has taken your seat.")


def _other(call: Call, move: Move) -> tuple[Room, Member, Member]:
    room, member = call.place()
    other = room.holder(move["seat"])
    if other is member:
        raise Refusal("That is your own seat.")
    return room, member, other


@command("MUTE <seat>", "Stop a player's talk from reaching you", "table")
def mute(call: Call, move: Move) -> None:
    _, member, other = _other(call, move)
    member.muted = sorted({*member.muted, other.id})
    call.say(f"Talk from {other.seat} no longer reaches you. They are not told. UNMUTE undoes it.")


@command("UNMUTE <seat>", "Hear them again", "table")
def unmute(call: Call, move: Move) -> None:
    _, member, other = _other(call, move)
    member.muted = [muted for muted in member.muted if muted != other.id]
    call.say(f"Talk from {other.seat} reaches you again.")


@command("REPORT <seat>", "Show the moderators what a player sent you", "table")
def report(call: Call, move: Move) -> None:
    work = call.work
    room, member, other = _other(call, move)
    playing = {room.people[each.id].address for each in room.seated if each.id in room.people}
    moderators = [address for address in work.site.moderators if address not in playing]
    if not moderators:
        raise Refusal(f"No moderator is free to look at this table. MUTE {other.seat} still works.")
    limits.spend(work, limits.REPORTS, call.person.address)
    spoken = [e for e in work.journal.events(room.table.id, 0) if e.speaker_id == other.id]
    words = [
        Quote(f"From {other.seat}", text)
        for event in spoken
        if {"*", private(member)} & set(event.audience)
        for _, text in event.quotes
    ]
    words += room.game.words_from(room.view(member), other.seat or "")
    name = room.table.name
    for address in moderators:
        letter = work.letter(work.person(address))
        letter.subject = f"A report from {name}"
        letter.say(f"At {name}, {member.seat or 'a watcher'} reports {other.seat}.", "strong")
        letter.say("This is what they were sent." if words else "They were sent no words.")
        letter.notes += words[-_MOST_REPORTED:]
        letter.say(f"To ban that player from the site, send ADMIN BAN {name} {other.seat}")
    call.say(f"The moderators have been shown what {other.seat} sent you.")
