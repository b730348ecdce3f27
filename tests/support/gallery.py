"""A mail of each kind, from games played at an `Office`."""

import random
import re

from pbem.durations import HOUR

GMAIL_CLIPS_AT = 100_000
NAMES = ("Fox", "Owl", "Hare", "Wolf", "Lynx", "Crow")
SPEECHES = (
    "We need your lumber before the winter. I can promise you a small gift as well.",
    "Our forests are old and the wood is good. We cannot sell it for so little, my friend.",
)


def size_as_sent(mail):
    """Without the attachments, which are not part of what is shown."""
    return len(mail.raw) - sum(
        len(part.get_payload()) for part in mail.parts if part.get_filename()
    )


def eager(rng):
    """Chooses among Plots' moves so that the table fills up before it is cashed in."""
    odds = {"DEAL": 4, "RAISE": 5, "RIDE": 3, "REDEEM": 2, "ACCEPT": 6, "DECLINE": 1, "PASS": 0.01}

    def choose(state):
        choices = state["choices"]
        return rng.choices(choices, [odds[choice.split()[0]] for choice in choices])[0]

    return choose


def haggler(offers, speech=None):
    """Plays Messenger to a deal after this many offers. Translators change a word."""
    made = []

    def choose(state):
        if draft := state["view"]["draft"]:
            return "EDIT " + re.sub(r"\w{5,}", "goats", draft, count=1)
        if len(made) == offers:
            made.clear()
            return "ACCEPT"
        made.append(SPEECHES[len(made) % 2] if speech is None else speech)
        return f"OFFER {2 + len(made) % 4} RED 1 GREEN 2\n{made[-1]}"

    return choose


def gallery(office):
    scenes = (site_mails, plots_mails, sheet_mails, messenger_mails, teaching_mails, talk_mails)
    return {name: mail for scene in scenes for name, mail in scene(office).items()}


def site_mails(office):
    host, guest = office.player("Stoat"), office.player("Vole")
    return {
        "help": host.write("HELP"),
        "rules": host.write("RULES plots"),
        "confirm": host.write(f"NEW plots WITH {guest.address} players=3"),
        "lobby": host.reply("CONFIRM"),
        "invitation": guest.last,
    }


def sheet_mails(office):
    names = ("Mole", "Toad", "Newt")
    first, second, third = office.party("plots", 3, "pace=together", names=names)
    for suitor in (second, third):
        suitor.reply(f"DEAL {first.seat} COOPERATE")
    return {
        "plots-sheet": first.reply("PASS"),
        "plots-sheet-in": first.reply("Cooperate with Toad, cheat Newt, and pass"),
    }


def plots_mails(office, players=6, cards=3):
    party = office.party("plots", players, f"cards={cards}", names=NAMES)
    first = party.mover
    party.others(first)[0].reply(
        f"TELL {first.seat} Trust me this once.\nI have never lied to you."
    )
    mails = {"plots-whisper": first.last, "error": first.reply("REDEEM 9")}
    mails["question"] = first.reply("Deal, cheating")
    office.advance(60 * HOUR)
    mails["reminder"] = first.last
    assert mails["reminder"].kind == "reminder"
    party.play_out(eager(random.Random(1)))
    everything = [mail for player in party for mail in player.mails if mail.state]

    def fullest(kind, asking=""):
        fitting = (
            m for m in everything if m.kind == kind and asking in "".join(m.state["choices"])
        )
        return max(fitting, key=lambda mail: len(mail.html))

    return mails | {
        "plots-turn": fullest("turn", "PASS"),
        "plots-answer": fullest("turn", "ACCEPT"),
        "update": fullest("update"),
        "plots-result": party[0].last,
        "standings": party[0].command("STANDINGS plots"),
    }


def messenger_mails(office):
    party = office.party("messenger", 4, "languages=mild", names=NAMES)
    opening = party.mover.last
    choose, asked = haggler(2), []
    party.play_out(lambda state: asked.append(party.mover.last) or choose(state))
    return {
        "messenger-opening": opening,
        "messenger-translator": asked[2],
        "messenger-offer": asked[-1],
        "messenger-result": party[0].last,
    }


def teaching_mails(office):
    """Those that mention a command at its moment, at a table with right-to-left names."""
    party = office.party("plots", 3, names=("Ant", "Bee", "Moth"))
    first, second, third = (party.at(seat) for seat in party[0].state["view"]["order"])
    first.reply("SET NAME דנה")
    third.reply("SET NAME ليلى")
    first.reply(f"TELL {second.seat} שלום! אני מציעה 2 עסקאות, OK?\nTrust me.")
    mails = {"right-to-left": second.last}
    first.reply(f"DEAL {second.seat} DISSENT")
    mails["plots-deal"] = second.last
    second.reply("ACCEPT COOPERATE")
    mails["standing-orders"] = second.reply("PASS")
    first.reply("\n".join(f"SAY Pick me, for the {n}th time." for n in range(4, 9)))
    mails["flood"] = second.last
    mails["paused"] = party[0].reply("PAUSE")
    party[0].reply("RESUME")
    return mails


def talk_mails(office):
    party = office.party("plots", 4, names=("Toad", "Wren", "Mole", "Seal"))
    mover = party.mover
    speaker, hearer, other = party.others(mover)
    for player in party:
        player.reply("SET JSON off")  # or talk would not gather
    mails = {"talk-receipt": speaker.reply(f"TELL {hearer.seat} Shall we team up?")}
    mails["talk-first"] = hearer.last
    hearer.reply("Gladly. What do you have in mind?")
    speaker.reply(f"We raise one deal to the sky.\nAnd we keep {other.name} out of it.")
    hearer.reply("And how do I know that you will not cheat at the top?")
    mails["talk-exchange"] = speaker.last
    other.reply("SAY It is very quiet here.")
    speaker.reply("Nothing to see.")
    other.reply("I am watching you two.")
    office.advance(HOUR)
    mails["talk-gathered"] = hearer.last
    mails["talk-to-the-mover"] = mover.last
    mails["talk-question"] = mover.reply("I will pass")
    return mails
