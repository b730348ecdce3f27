"""Lists of guests, as people paste them from an address book or a spreadsheet."""

import re
from contextlib import suppress
from dataclasses import replace

from pbem.kit import Refusal
from pbem.kit.errors import Unreadable
from pbem.reading.plan import Form, Plan, in_order, ranked, worth_showing
from pbem.reading.prose import read_prose
from pbem.reading.situation import Situation

_ADDRESS = re.compile(r"(?<![^\s,;:<>(\"'\[])[^\s,;:<>()\"'\[\]@]{1,99}+@[^\s,;:<>()\"'\[\]]++")
_FIRST_NAME = re.compile(r"(?i)(?:(?<=\bwith)|(?<=\binvite)|(?<=:))[ :\t].*")
_OPTION = re.compile(r"(?i)(?<!\S)[a-z_-]++ ?= ?[^\s;]++")
_STAND_IN = "guest@example.org"


def read_with_guests(text: str, situation: Situation) -> list[Plan]:
    """Every address in the text is a guest, and the words in its row are that guest's name."""
    found = list(_ADDRESS.finditer(text))
    slots = (slot for command in situation.anytime for slot in command.slots.values())
    spot = next((slot.spot for slot in slots if slot.continues and slot.spot), None)
    if not (found and spot):
        return []
    above, _, row = text[: found[0].start()].rpartition("\n")
    has_a_command = _FIRST_NAME.search(row) or not above
    among = text[found[0].start() : found[-1].end()]
    rest_of_row, _, below = text[found[-1].end() :].lstrip(">'\")").partition("\n")
    is_a_sentence = "\n" not in among or rest_of_row.startswith((". ", ", ", "! "))
    ending = " ".join(_OPTION.findall(among if is_a_sentence else among + rest_of_row))
    without_an_address = [line for line in among.split("\n") if "@" not in line]
    opening = f"{above.strip()} {_FIRST_NAME.sub('', row) if has_a_command else ''}".strip(" :<")
    command = f"{opening} {_STAND_IN} {ending} {rest_of_row if is_a_sentence else ''}"
    prose = [command, *without_an_address, below]
    plans = worth_showing(read_prose("\n".join(filter(None, prose)), situation))
    plans = [plan for plan in plans if any(_STAND_IN in command for command in plan.commands)]
    addresses = [each[0].rstrip(".!?") for each in found]
    for address in (address for address in addresses if plans and not spot(address)):
        raise Unreadable(f'I cannot read "{address[:80]}" as an address.', address)
    guests = ", ".join(dict.fromkeys(a for a in addresses if spot(a) != situation.own_address))
    listed = []
    for plan in plans:
        with suppress(Refusal):
            commands = (each.replace(_STAND_IN, guests) for each in plan.commands)
            moves, why = map(situation.grammar.parse, commands), "Please check the guests."
            listed.append(replace(plan, moves=tuple(moves), doubt=why, form=Form.PLAIN))
    return ranked(listed)


def with_a_longer_list(exact: Plan, text: str, situation: Situation) -> list[Plan]:
    """Guests and options may stand in the prose around a command in capitals, such as NEW."""
    command = exact.moves[0].command
    if exact.moves[1:] or not any(slot.continues and slot.spot for slot in command.slots.values()):
        return []
    listening = replace(situation, answers=(), anytime=[command])
    plans = read_with_guests(text, listening) or worth_showing(read_prose(text, listening))
    added = {*plans[0].commands[0].split()} - {*exact.commands[0].split()} if plans else set()
    # A remark such as "let us beat the bots" only mentions an option.
    if not added or (plans[0].unused and added.isdisjoint(text.split())):
        return []
    why = "Some guests or options stood apart from the command."
    return in_order(plan.doubted(why) for plan in (plans[0], exact))
