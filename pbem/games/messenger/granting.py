"""The rules of `favours=on`: dealing the wishes, keeping their words out, and guessing."""

from collections.abc import Iterable

from pbem.games.messenger.favours import CANDIDATES, Favour, Wish, forbidden_in
from pbem.games.messenger.options import Rules
from pbem.games.messenger.seats import COUNTRIES, Country, other
from pbem.games.messenger.state import Player, Round
from pbem.kit import Chance, Event, Move, Refusal
from pbem.kit.page import Text
from pbem.kit.words import listing


def deal_wishes(rules: Rules, players: Iterable[Player], chance: Chance) -> dict[Country, Wish]:
    """No favour is a candidate on both sides, so one's own says nothing of the other's."""
    left = {favour.id: favour for favour in rules.favour_list}
    translated = {player.country for player in players if player.role == "translator"}
    wishes = {}
    for country in COUNTRIES if rules.favours else ():
        families = sorted({favour.family for favour in left.values() if favour.family})
        family = chance.pick(f"family of {country}'s favour", families) if families else ""
        members = [name for name, favour in left.items() if favour.family == family]
        drawn = chance.deal(f"candidates for {country}'s favour", members, CANDIDATES)
        candidates = {name: left.pop(name) for name in drawn}
        wanted = chance.pick(f"{country}'s favour", drawn)
        wishes[country] = wish = Wish(candidates[wanted], list(candidates.values()))
        if family and country in translated:
            drawn.remove(wanted)
            wish.translators_own = candidates[chance.pick("its translator's favour", drawn)]
    return wishes


def known_favours(round: Round, player: Player) -> list[Favour]:
    """Those that the player is shown, and so may not name."""
    if not round.wishes:
        return []
    ours = round.wishes[player.country]
    if player.role == "negotiator":
        return [ours.favour, *round.wishes[other(player.country)].candidates]
    # In the guesser's order they could be signalled by number.
    return sorted(ours.candidates, key=str) if ours.translators_own else [ours.favour]


def check_words(round: Round, author: Player, verb: str, text: str, draft: str = "") -> None:
    if used := forbidden_in(text, known_favours(round, author), draft):
        quoted = listing([f'"{word}"' for word in used], "or")
        raise Refusal(
            f"You may not write {quoted}, as that would name a favour. "
            f"Send {verb} again, with a hint in its place."
        )


def grant(round: Round, player: Player, move: Move) -> list[Event]:
    if not round.wishes:
        raise Refusal("This table has no favours. They come with style=intrigue.")
    if player.role != "negotiator":
        raise Refusal("Only a negotiator can grant a favour.")
    wish = round.wishes[other(player.country)]
    numbered = {str(number): favour for number, favour in enumerate(wish.candidates, 1)}
    guess = (numbered | {favour.id: favour for favour in wish.candidates}).get(move["favour"])
    if guess is None:
        raise Refusal(f"They want {listing([each.name for each in wish.candidates], 'or')}.")
    wish.guess = guess
    text = f"{player.seat} guessed {guess.name}."
    return [Event([player.seat], text, fact=Text(text), echoes=True)]
