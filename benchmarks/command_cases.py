"""For each command, a situation in which it succeeds, and who then writes what.

A scene sets the situation up by mail, and returns the writer and the blanks for the text.
"""

from pbem.referee.upkeep import sign_in
from tests.support.club import Club

WHISPERS_PER_CIRCLE = 0.6
GUESTS = "bo@players.test, cy@players.test, di@players.test"


def outside(office):
    ann = office.player("Ann")
    ann.command("GAMES")
    return ann, {}


def asked_to_confirm(office):
    ann = office.player("Ann")
    ann.write("NEW plots")
    return ann, {}


def forming(office):
    """Ann is the host, Bo has joined, Cy is invited and one seat is open."""
    ann = office.player("Ann")
    ann.command("NEW plots WITH bo@players.test, cy@players.test players=4 name=here")
    office.player("Bo").reply("JOIN")
    return ann, {}


def playing(office, options=""):
    """Plots, for the player whose turn it is."""
    party = office.party("plots", 3, f"name=here {options}")
    other = party.others(party.mover)[0]
    return party.mover, {"other": other.seat, "party": party}


def hosting(office):
    _, blanks = playing(office)
    return blanks["party"][0], blanks


def waiting(office):
    _, blanks = playing(office)
    party = blanks["party"]
    return party.others(party.mover)[0], {"other": party.mover.seat}


def talking(office):
    """They have whispered to and fro for a time that grows with the site."""
    mover, blanks = playing(office)
    other = blanks["party"].at(blanks["other"])
    for _ in range(round(office.circles * WHISPERS_PER_CIRCLE / 2)):
        mover.reply(f"TELL {other.seat} Shall we?")
        other.reply(f"TELL {mover.seat} Not yet.")
    return mover, blanks


def finished(office):
    party = office.party("plots", 3, "cards=1")
    party.play_out(lambda state: "PASS")
    return party[0], {}


def able_to(verb, game="plots"):
    """Play on until somebody has that choice, which fills the blank `choice`."""

    def scene(office):
        party = office.party(game, 4 if game == "messenger" else 3)
        for _ in range(30):
            mover = party.mover
            choices = mover.state["choices"]
            if choice := next((each for each in choices if each.startswith(verb)), None):
                return mover, {"choice": choice, "party": party}
            usual = (
                each for each in choices if each.startswith(("ACCEPT COOP", "DEAL", "FORWARD"))
            )
            mover.reply(next(usual, "OFFER 3\nThe wood is good. We will pay a fair price."))
        raise AssertionError(f"nobody could {verb}")

    return scene


def asked_to_redeem(office):
    mover, blanks = able_to("REDEEM")(office)
    mover.reply(blanks["choice"])
    return blanks["party"].mover, {}


def entering(office):
    club = Club(office, 4, name="cup").join()
    club.organiser.reply("STATUS", club.organiser.desk)
    return club.organiser, {"player": club.guests[0].address}


def at_a_browser(office):
    ann, cookie = outside(office)[0], sign_in.new_cookie()
    with office.referee.transaction() as tx:
        sign_in.ask(tx, cookie, ann.address, "a client")
    return ann, {"browser": sign_in.tag_of(cookie)}


def after(scene, command):
    def later(office):
        writer, blanks = scene(office)
        writer.reply(command.format(**blanks))
        return writer, blanks

    return later


def someone_else(name, scene):
    return lambda office: (office.player(name), scene(office)[1])


def moderating(scene, first="QUEUE"):
    def later(office):
        _, blanks = scene(office)
        office.admin(first.format(**blanks))
        return office.player("Mod"), blanks

    return later


def messenger(verb):
    return able_to(verb, "messenger")


def negotiating(office):
    mover = office.party("messenger", 4, "style=intrigue").mover
    return mover, {"compatriot": f"{mover.seat.split('-')[0]}-translator"}


def guessing(office):
    party = office.party("messenger", 2, "style=intrigue languages=none")
    party.mover.reply("OFFER 3 Fair.")
    return party.mover, {}


MODERATOR = moderating(playing)
WRITER = 1
"""The number of a person who has had a place at a table."""

CASES = {
    "HELP [<topic>]": (outside, "HELP"),
    "RULES [<game>]": (outside, "RULES plots"),
    "INTRO": (outside, "INTRO"),
    "LIST": (outside, "LIST"),
    "GAMES": (hosting, "GAMES"),
    "STANDINGS <game>": (outside, "STANDINGS plots"),
    "NEW <game> [<details>]": (outside, f"NEW plots WITH {GUESTS}"),
    "NEW, with friends' names": (finished, "Start a game of Plots with Bo and Cy"),
    "JOIN [<table>] [AS <seat>]": (someone_else("Cy", forming), "JOIN"),
    "LEAVE": (someone_else("Bo", forming), "LEAVE"),
    "DECLINE": (someone_else("Cy", forming), "DECLINE"),
    "WATCH <table>": (someone_else("Di", playing), "WATCH here"),
    "REMATCH": (finished, "REMATCH"),
    "STANDINGS [<tournament>]": (entering, "STANDINGS cup"),
    "STATUS [<table>]": (hosting, "STATUS"),
    "HISTORY": (hosting, "HISTORY"),
    "CHECK <attempt>": (playing, "CHECK PASS"),
    "UNDO": (after(playing, "DEAL {other} COOPERATE"), "UNDO"),
    "RESIGN": (hosting, "RESIGN"),
    "CALL OFF": (hosting, "CALL OFF"),
    "PLAY ON": (after(hosting, "CALL OFF"), "PLAY ON"),
    "MUTE <seat>": (playing, "MUTE {other}"),
    "UNMUTE <seat>": (after(playing, "MUTE {other}"), "UNMUTE {other}"),
    "NEXT <move>": (waiting, "NEXT PASS"),
    "IF <proposal> THEN <answer>": (waiting, "IF DEAL THEN DECLINE"),
    "IF <proposal> FROM <colour> THEN <answer>": (waiting, "IF DEAL FROM {other} THEN DECLINE"),
    "ALWAYS IF <proposal> THEN <answer>": (waiting, "ALWAYS IF DEAL THEN DECLINE"),
    "ALWAYS IF <proposal> FROM <colour> THEN <answer>": (
        waiting,
        "ALWAYS IF DEAL FROM {other} THEN DECLINE",
    ),
    "ORDERS": (after(waiting, "NEXT PASS"), "ORDERS"),
    "CANCEL [<number...>]": (after(waiting, "NEXT PASS"), "CANCEL"),
    "INVITE <guests>": (forming, "INVITE di@players.test"),
    "UNINVITE <person>": (forming, "UNINVITE cy@players.test"),
    "START": (forming, "START"),
    "CLOSE": (forming, "CLOSE"),
    "SET <options>": (forming, "SET deadline=1d"),
    "PAUSE": (hosting, "PAUSE"),
    "RESUME": (after(hosting, "PAUSE"), "RESUME"),
    "EXTEND <duration>": (hosting, "EXTEND 1d"),
    "EXTEND <table> <duration>": (entering, "EXTEND cup-1 1d"),
    "NUDGE [<table>]": (forming, "NUDGE"),
    "NUDGE <person>": (forming, "NUDGE cy@players.test"),
    "SET NAME <name>": (hosting, "SET NAME Zed"),
    "SET FORMAT <text|html>": (hosting, "SET FORMAT text"),
    "SET UPDATES <key|all>": (hosting, "SET UPDATES all"),
    "SET TIMEZONE <zone>": (hosting, "SET TIMEZONE Europe/Oslo"),
    "SET JSON <on|off>": (hosting, "SET JSON off"),
    "SET RECEIPTS <on|off>": (hosting, "SET RECEIPTS on"),
    "AWAY <time>": (hosting, "AWAY 3d"),
    "AWAY UNTIL <date>": (hosting, "AWAY UNTIL {next_week}"),
    "AWAY BOT": (after(hosting, "AWAY 3d"), "AWAY BOT"),
    "BACK": (after(hosting, "AWAY 3d"), "BACK"),
    "UNSUBSCRIBE": (hosting, "UNSUBSCRIBE"),
    "FORGET ME": (hosting, "FORGET ME"),
    "SIGN IN <browser>": (at_a_browser, "SIGN IN {browser}"),
    "SIGN OUT": (outside, "SIGN OUT"),
    "CONFIRM": (asked_to_confirm, "CONFIRM"),
    "NEW TOURNAMENT <game> [<details>]": (outside, f"NEW TOURNAMENT plots WITH {GUESTS}"),
    "REPLACE <addresses>": (entering, "REPLACE {player} WITH bot"),
    "REPORT <player>": (playing, "REPORT {other} Rude."),
    "MODERATORS": (hosting, "MODERATORS Please have a look."),
    "ADMIN PAUSE <table>": (MODERATOR, "ADMIN PAUSE here"),
    "ADMIN RESUME <table>": (moderating(playing, "PAUSE here"), "ADMIN RESUME here"),
    "ADMIN EXTEND <table> <duration>": (MODERATOR, "ADMIN EXTEND here 1d"),
    "ADMIN NUDGE <table>": (MODERATOR, "ADMIN NUDGE here"),
    "ADMIN PROCESS <table>": (MODERATOR, "ADMIN PROCESS here"),
    "ADMIN REPLACE <table> <holder> <address|bot>": (MODERATOR, "ADMIN REPLACE here {other} bot"),
    "ADMIN UNDO <table>": (moderating(after(playing, "PASS")), "ADMIN UNDO here"),
    "ADMIN TERMINATE <table>": (MODERATOR, "ADMIN TERMINATE here"),
    "ADMIN ANNOUNCE <table|all|club>": (MODERATOR, "ADMIN ANNOUNCE here Be kind."),
    "ADMIN ANNOUNCE all": (MODERATOR, "ADMIN ANNOUNCE all Be kind."),
    "ADMIN ANNOUNCE club": (MODERATOR, "ADMIN ANNOUNCE club Be kind."),
    "ADMIN BAN <address>": (MODERATOR, "ADMIN BAN ann@players.test"),
    "ADMIN BAN <table> <held-seat>": (MODERATOR, "ADMIN BAN here {other}"),
    "ADMIN BAN <writer>": (MODERATOR, f"ADMIN BAN {WRITER}"),
    "ADMIN UNBAN <address>": (
        moderating(playing, "BAN ann@players.test"),
        "ADMIN UNBAN ann@players.test",
    ),
    "ADMIN UNBAN <table> <held-seat>": (
        moderating(playing, "BAN here {other}"),
        "ADMIN UNBAN here {other}",
    ),
    "ADMIN UNBAN <writer>": (moderating(playing, f"BAN {WRITER}"), f"ADMIN UNBAN {WRITER}"),
    "ADMIN ANSWER <writer>": (MODERATOR, f"ADMIN ANSWER {WRITER} Thank you."),
    "ADMIN TABLES": (MODERATOR, "ADMIN TABLES"),
    "ADMIN SHOW <table>": (MODERATOR, "ADMIN SHOW here"),
    "ADMIN TRACE <address>": (MODERATOR, "ADMIN TRACE ann@players.test"),
    "ADMIN QUEUE": (MODERATOR, "ADMIN QUEUE"),
    "ADMIN RETRY": (MODERATOR, "ADMIN RETRY"),
    "plots: DEAL <colour> <stance> [ELSE <fallback>]": (able_to("DEAL"), "{choice}"),
    "plots: RAISE <deal> <stance> [ELSE <fallback>]": (able_to("RAISE"), "{choice}"),
    "plots: RIDE <deal> <colour> [ELSE <fallback>]": (able_to("RIDE"), "{choice}"),
    "plots: REDEEM <deal> [ELSE <fallback>]": (able_to("REDEEM"), "{choice}"),
    "plots: PASS": (playing, "PASS"),
    "plots: ACCEPT <stance> [FROM <colour>]": (able_to("ACCEPT"), "{choice}"),
    "plots: ACCEPT [FROM <colour>]": (asked_to_redeem, "ACCEPT"),
    "plots: DECLINE [FROM <colour>]": (able_to("DECLINE"), "{choice}"),
    "plots: TELL <colour...>": (talking, "TELL {other} Now?"),
    "plots: SAY": (talking, "SAY Good luck."),
    "messenger: OFFER <price> [RED <red>] [GREEN <green>]": (messenger("OFFER"), "OFFER 3\nFair."),
    "messenger: ACCEPT": (messenger("ACCEPT"), "ACCEPT"),
    "messenger: ACCEPT AND GRANT <favour>": (guessing, "ACCEPT AND GRANT 1"),
    "messenger: REJECT": (messenger("REJECT"), "REJECT"),
    "messenger: FORWARD": (messenger("FORWARD"), "FORWARD"),
    "messenger: EDIT": (messenger("EDIT"), "EDIT The wood is bad. We will pay a fair price."),
    "messenger: ACCUSE <seat> [<role>] [OF <charge>]": (negotiating, "ACCUSE {compatriot}"),
    "messenger: GRANT <favour>": (negotiating, "GRANT 1"),
    "messenger: ASIDE": (messenger("FORWARD"), "ASIDE Trust me."),
    "messenger: TELL <seat> [<role>]": (negotiating, "TELL {compatriot} Trust me."),
}
"""By the command's pattern."""
