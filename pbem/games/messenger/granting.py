"""The rules of `favours=on`: dealing the wishes, keeping their words out, and guessing."""

from pbem.games.messenger.favours import CANDIDATES, Wish, forbidden_in
from pbem.games.messenger.options import Rules
from pbem.games.messenger.seats import COUNTRIES, Country, other
from pbem.games.messenger.state import Player, Round
from pbem.kit import Chance, Event, Move, Refusal
from pbem.kit.page import Text
from pbem.kit.words import listing


def deal_wishes(rules: Rules, chance: Chance) -> dict[Country, Wish]:
    """No favour is a candidate on both sides, so one's own says nothing of the other's."""
    left = {favour.id: favour for favour in rules.favour_list}
    wishes = {}
    for country in COUNTRIES if rules.favours else ():
        drawn = chance.deal(f"candidates for {country}'s favour", list(left), CANDIDATES)
        candidates = [left.pop(name) for name in drawn]
        wanted = chance.pick(f"{country}'s favour", drawn)
        wishes[country] = Wish(candidates[drawn.index(wanted)], candidates)
    return wishes


def check_words(round: Round, author: Player, text: str, draft: str = "") -> None:
    """Refuse a word that names a favour which the author knows, unless the `draft` has it too."""
    if not round.wishes:
        return
    favours = [round.wishes[author.country].favour]
    if author.role == "negotiator":
        favours += round.wishes[other(author.country)].candidates
    there = forbidden_in(draft, favours)
    if used := [word for word in forbidden_in(text, favours) if word not in there]:
        is_own = bool(set(used) & set(favours[0].forbidden))
        why = "your own favour" if is_own else "a favour that they may want"
        quoted = listing([f'"{word}"' for word in used], "or")
        raise Refusal(
            f"You may not write {quoted}, even split across words, as it would name {why}. "
            "Hint at it in other words."
        )


def grant(round: Round, player: Player, move: Move) -> list[Event]:
    if not round.wishes:
        raise Refusal("This table has no favours. They come with style=intrigue or favours=on.")
    if player.role != "negotiator":
        raise Refusal("Only your negotiator sees what they may want, and can grant it.")
    wish = round.wishes[other(player.country)]
    numbered = {str(number): favour for number, favour in enumerate(wish.candidates, 1)}
    guess = (numbered | {favour.id: favour for favour in wish.candidates}).get(move["favour"])
    if guess is None:
        offered = listing([f"{number} for {each.name}" for number, each in numbered.items()], "or")
        raise Refusal(
            f"That is not among the favours that they may want. After GRANT, put {offered}."
        )
    wish.guess = guess
    text = f"You will grant them {guess.name}. You can change that until the talks end."
    return [Event([player.seat], text, fact=Text(f"{player.title} now guessed {guess.name}."))]
