"""How often a bot guesses a favour from one translated hint: `python -m studies.listening`.

The hints are model-written, without sight of data/messenger/clues.toml. Whoever changes that file
may learn from the tuning hints, but must not read the held-out ones.
"""

import tomllib
from contextlib import closing
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import mean

from pbem.games.messenger.clues import likeliest
from pbem.games.messenger.favours import CANDIDATES, all_favours
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import Request
from studies.figures import estimate
from tests.support.neural import neural_models

HINTS = Path(__file__).parents[1] / "tests" / "fixtures" / "hints"
FAVOURS = {favour.id: favour for favour in all_favours()}
DEALS = 50
"""Each hint is tried among so many sets of candidates."""


def hints(name):
    """Each favour, and a hint at it."""
    listed = tomllib.loads((HINTS / f"{name}.toml").read_text("utf-8"))["hint"]
    return [(FAVOURS[hint["favour"]], hint["text"]) for hint in listed]


def as_heard(written):
    """The hints go through German and French in turn."""
    paths = cycle([("en", "de", "en"), ("en", "fr", "en")])
    requests = [Request(text, next(paths)) for _, text in written]
    with closing(TranslatorProcess(neural_models(), 1000, 600)) as translator:
        results = translator.translate(requests)
    return [(favour, hops[-1]) for (favour, _), hops in zip(written, results, strict=True)]


def chances(heard):
    """For each hint, how likely the bot is to guess right. It settles a tie by lot."""
    rng = Random(0)

    def chance(favour, text):
        others = rng.sample([each for each in all_favours() if each != favour], CANDIDATES - 1)
        best = likeliest([favour, *others], [text])
        return (favour in best) / len(best)

    return [mean(chance(favour, text) for _ in range(DEALS)) for favour, text in heard]


def figure(heard):
    right = estimate(chances(heard))
    return f"{right.mean:.0%} ± {right.margin:.0%}"


def main():
    for name in ("tuning", "held-out"):
        written = hints(name)
        print(
            f"{len(written)} {name} hints: {figure(written)} right as written, "
            f"{figure(as_heard(written))} through the model"
        )


if __name__ == "__main__":
    main()
