"""Hints through the neural model: `python -m studies.listening`.

It gives how often a bot guesses a favour from one hint, and what a translator gains by tampering.
The hints are model-written. The held-out ones were written before the bots' vocabulary in
data/messenger/favours.toml, and whoever changes that may learn from the tuning hints only.
"""

import argparse
import tomllib
from contextlib import closing
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import mean

from pbem.games.messenger import Messenger
from pbem.games.messenger.clues import likeliest
from pbem.games.messenger.favours import favours_in
from pbem.kit import Chance
from pbem.kit.simulation import settle
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import Request
from studies.figures import estimate, points
from tests.support.neural import neural_models

GAME = Messenger()
HINTS = Path(__file__).parents[1] / "tests" / "fixtures" / "hints"
FAVOURS = {favour.id: favour for favour in favours_in("messenger/favours.toml")}


def hints(name):
    """Each favour, and a hint at it."""
    listed = tomllib.loads((HINTS / f"{name}.toml").read_text("utf-8"))
    return [(FAVOURS[key], text) for key, texts in listed.items() for text in texts]


def as_heard(written):
    """The hints go through German and French in turn."""
    paths = cycle([("en", "de", "en"), ("en", "fr", "en")])
    requests = [Request(text, next(paths)) for _, text in written]
    with closing(TranslatorProcess(neural_models(), 1000)) as translator:
        results = translator.translate(requests)
    return [(favour, hops[-1]) for (favour, _), hops in zip(written, results, strict=True)]


def chances(heard):
    """For each hint, how likely the bot is to guess right. It settles a tie by lot."""

    def chance(favour, text):
        best = likeliest(
            [each for each in FAVOURS.values() if each.family == favour.family], [text]
        )
        return (favour in best) / len(best)

    return [chance(favour, text) for favour, text in heard]


def translators_scores(heard, games, *, tampers):
    """In games of three bots, whose every message is one of these hints and nothing else."""
    setup = settle(GAME, {"style": "intrigue", "languages": "mild"})
    texts = {favour: [text for each, text in heard if each == favour] for favour, _ in heard}
    for number in range(games):
        rng = Random(number)
        chance = Chance(rng.randbytes(32), 0)
        start = GAME.start(setup, [None] * 3, chance)
        state, tempers = start.state, {seat: rng.choice(GAME.tempers) for seat in start.seats}
        while seat := state.round.awaited:
            if seat not in tempers:
                sender = state.round.players[state.round.message.seen_by[0]].country
                GAME.translated(state, ["", rng.choice(texts[state.round.wishes[sender].favour])])
                continue
            move = GAME.bot_move(GAME.view(state, seat), rng, tempers[seat])
            is_spared = move.startswith("EDIT") and not tampers
            GAME.play(state, seat, GAME.grammar.parse("FORWARD" if is_spared else move), chance)
        yield next(float(score) for seat, score in GAME.scores(state).items() if "-" in seat)


def figure(heard):
    right = estimate(chances(heard))
    return f"{right.mean:.0%} ± {right.margin:.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hints", default="held-out", choices=["held-out", "tuning"])
    parser.add_argument("--games", type=int, default=1000, help="for each kind of translator")
    arguments = parser.parse_args()
    written = hints(arguments.hints)
    heard = as_heard(written)
    print(f"{len(written)} hints: {figure(written)} right as written, {figure(heard)} as heard")
    honest, crooked = (
        list(translators_scores(heard, arguments.games, tampers=each)) for each in (False, True)
    )
    print(
        f"A translator scores {points(estimate(honest))} by forwarding, and "
        f"{points(estimate(crooked))} by tampering: {mean(crooked) / mean(honest):.2f} times that"
    )


if __name__ == "__main__":
    main()
