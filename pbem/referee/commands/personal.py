"""A person's settings, absences and leave-taking."""

from pbem.durations import read_duration, tell_duration
from pbem.kit import Move, Refusal
from pbem.referee import clock, departures, erasure
from pbem.referee.calendar import read_date, read_zone, tell_time
from pbem.referee.call import Call
from pbem.referee.commands.catalogue import Trust, command
from pbem.referee.guard import guard_tokens
from pbem.referee.room import mention
from pbem.referee.vocabulary import LONGEST_NAME, clean_name
from pbem.store.models import Role


@command("SET NAME <name>", "The name that others see", "settings")
def set_name(call: Call, move: Move) -> None:
    name = clean_name(move["name"])
    if name is None:
        raise Refusal(
            f"A name has up to {LONGEST_NAME} letters, digits, spaces and hyphens. For example: "
            "SET NAME Ann"
        )
    guard_tokens(call.work.session, name)
    call.person.name = name
    call.say(f'Your name is now "{name}". Games under way keep the name they started with.')


@command("SET FORMAT <text|html>", "Plain mail, or with pictures and buttons", "settings")
def set_format(call: Call, move: Move) -> None:
    call.person.html = move["text|html"] == "html"
    call.say(f"Your mail now comes as {'HTML and text' if call.person.html else 'plain text'}.")


@command("SET UPDATES <key|all>", "Mail at key moments, or at every move", "settings")
def set_updates(call: Call, move: Move) -> None:
    call.person.all_updates = move["key|all"] == "all"
    call.say(f"You now get mail at {'every move' if call.person.all_updates else 'key moments'}.")


@command("SET TIMEZONE <zone>", "Your time zone", "settings", aliases=("SET TIME ZONE",))
def set_timezone(call: Call, move: Move) -> None:
    zone = call.person.timezone = read_zone(move["zone"])
    call.say(f"Your time zone is now {zone}, where it is {tell_time(call.work.now, zone)}.")


@command("SET JSON <on|off>", "Attach state.json, for programs", "settings")
def set_json(call: Call, move: Move) -> None:
    call.person.wants_json = move["on|off"] == "on"
    call.say(f"The attachment state.json is now {move['on|off']}.")


@command("AWAY <duration>", "Hold your deadlines for a while", "settings")
def away(call: Call, move: Move) -> None:
    _go_away(call, call.work.now + (read_duration(move["duration"]) or 0))


@command("AWAY UNTIL <date>", "The same, until a day", "settings", aliases=("AWAY TILL",))
def away_until(call: Call, move: Move) -> None:
    _go_away(call, read_date(move["date"], call.work.now, call.person.timezone))


def _go_away(call: Call, until: float) -> None:
    longest = tell_duration(clock.MOST_AWAY)
    if not 0 < until - call.work.now <= clock.MOST_AWAY:
        raise Refusal(f"An absence must end within the next {longest}. For example: AWAY 5d")
    _set_absence(call, until, f"for {tell_duration(until - call.work.now)}")
    call.say(
        f"You are away until {tell_time(until, call.person.timezone)}. Your deadlines wait for "
        f"you, by at most {longest} in any one game. To end it early, send BACK."
    )


@command("BACK", "End an absence", "settings")
def back(call: Call, move: Move) -> None:
    if (call.person.away_until or 0) > call.work.now:
        _set_absence(call, None, "no longer")
    call.say("Welcome back. Your clocks are running.")


def _set_absence(call: Call, until: float | None, told: str) -> None:
    call.person.away_until = until
    for room, member in call.work.places(call.person):
        if room.started and member.role == Role.SEATED:
            clock.excuse(room, member)
            room.announce(f"The table is told that {mention(member)} is away {told}.", key=False)


@command("UNSUBSCRIBE", "Stop all mail, and leave your games", "general", in_footers=True)
def unsubscribe(call: Call, move: Move) -> None:
    departures.unsubscribe(call.work, call.person)
    call.letter.subject = "You are unsubscribed"
    call.say(
        "You are unsubscribed, and have left any tables. We will only write in answer to your own "
        "mail. Opening or joining a table undoes this."
    )


@command("FORGET ME", "Erase your address and name", "general", needs=Trust.SURE, fruitful=True)
def forget_me(call: Call, move: Move) -> None:
    call.letter.farewell_to = call.person.address
    erasure.forget(call.work, call.person)
    call.letter.subject = "You are forgotten"
    call.say(
        "Your address and name are erased, and you have left any tables. This is our last mail."
    )


@command("CONFIRM", "Carry out what we asked you to confirm", "general", needs=Trust.NONE)
def confirm(call: Call, move: Move) -> None:
    """Reached only when the mail answered holds nothing: see `confirmation.redeem`."""
    raise Refusal("There is nothing to confirm. Reply to the very mail that asked you to.")
