"""Which names a person may go by."""

import re
import unicodedata

from pbem.kit import Refusal
from pbem.referee.commands.catalogue import catalogue
from pbem.referee.site import Site

MAX_NAME = 30
_SERVER_WORDS = re.compile(
    r"(?:the |a )?(?:server|moderator|mod|admin|administrator|referee|host|bot|you|everyone|all"
    r"|everybody|pbem|player \d+|former player)(?: |$)"
)


def check_name(typed: str, site: Site) -> str:
    """Refuses one that could pass for an address, a link, a seat, a command or the server."""
    name = " ".join(typed.strip(' "“”*').split()).replace("’", "'")
    letters = all(unicodedata.category(c)[0] in "LMN" or c in " .'-_" for c in name)
    is_a_link = re.search(r"\.\w\w", name)
    if is_a_link or name[MAX_NAME:] or not (letters and re.search(r"[^\W_]", name)):
        raise Refusal(
            f"A name has up to {MAX_NAME} letters, digits, spaces and hyphens. For example: "
            "SET NAME Ann"
        )
    folded = unicodedata.normalize("NFKC", name).casefold().strip(" .'-_")
    seats = {seat for game in site.games.values() for seat in game.seat_names}
    is_ours = folded in (site.name.casefold(), "pbem") or _SERVER_WORDS.match(folded)
    if is_ours or folded.split()[0] in seats or _is_command(folded, site):
        raise Refusal("That name could be taken for a seat, a command or the server. Try another.")
    return name


def name_from_header(display_name: str, site: Site) -> str | None:
    """From such as "Lee, Ann (Sales)". A long one is cut to its first word."""
    name = re.sub(r"[(\[].*| [|–-] .*", "", display_name)
    name = "".join(c for c in name if unicodedata.category(c) not in ("So", "Sk", "Cf"))
    family, _, given = name.replace("\ufe0f", "").partition(",")
    name = family if "." in given or given.strip().isupper() else f"{given} {family}"
    try:
        return check_name(name.split()[0] if name.strip()[MAX_NAME:] else name, site)
    except Refusal:
        return None


def _is_command(name: str, site: Site) -> bool:
    grammar = catalogue(site, None, started=False).elsewhere
    try:
        move = grammar.read(name) if name.split()[0] in grammar.verbs else None
    except Refusal:
        return True
    # "Dec" is short for Declan too, and "New Yorker" is only nearly a command.
    return move is not None and (name != "dec" or bool(move.args))
