"""What fixed strategies and best responses win against the Plots bots, for docs/plots-study.md."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from statistics import fmean

from pbem.games.plots.tempers import usual_weights
from studies.figures import print_table
from studies.plots_arena import SETTINGS, Setting, Showing, showing
from studies.plots_strategies import STRATEGIES, Habits, Weights, rival

BEST_RESPONSES = Path(__file__).with_name("plots_best_responses.json")
FLOORS = {"spread": 0.4} | dict.fromkeys(("early_spread", "doubt", "snub", "rebuff", "reason"), 0)
"""Below these a weight would divide by zero, or turn the others upside down."""
PROBES_PER_STEP = 150
GAMES_PER_PROBE = 2
LEAD_BONUS = 0.05
"""A point of lead counts a little, so that a strategy that never wins still has a slope."""


def a_bots_weights(setting: Setting) -> Weights:
    return usual_weights(setting.players, setting.pace == "together") | asdict(Habits())


def search(start: Weights, setting: Setting, steps: int, seed: str) -> Weights:
    """Climb from `start` by evolution strategies: opposite nudges play the same seeded games."""
    rng, usual = Random(f"{seed} {setting}"), a_bots_weights(setting)
    weights = usual | start
    # A large weight takes large steps.
    strides = {name: 0.12 + 0.12 * abs(weight) for name, weight in usual.items()}
    for step in range(steps):
        slope = dict.fromkeys(weights, 0.0)
        for probe in range(PROBES_PER_STEP):
            nudge = {name: rng.gauss(0, 1) for name in weights}
            ahead, behind = (
                _fitness(
                    _moved(weights, nudge, strides, size), setting, f"search {seed} {step} {probe}"
                )
                for size in (0.8, -0.8)
            )
            for name in slope:
                slope[name] += (ahead - behind) * nudge[name]
        steepness = fmean(each**2 for each in slope.values()) ** 0.5
        weights = _moved(weights, slope, strides, 0.25 / (steepness or 1))
    return {name: round(weight, 2) for name, weight in weights.items()}


def _moved(weights: Weights, direction: Weights, strides: Weights, size: float) -> Weights:
    return {
        name: max(weight + size * direction[name] * strides[name], FLOORS.get(name, float("-inf")))
        for name, weight in weights.items()
    }


def _fitness(weights: Weights, setting: Setting, seed: str) -> float:
    shown = showing(rival(weights), setting, GAMES_PER_PROBE, seed)
    return shown.share.mean + LEAD_BONUS * (shown.score - shown.bots_score)


def _cell(shown: Showing) -> str:
    return f"{shown.share.mean:.2f} ({shown.whole:.2f})"


def print_fixed(names: Sequence[str], games: int, seed: str) -> None:
    rows = []
    for name in names:
        shown = [showing(rival(STRATEGIES[name]), setting, games, seed) for setting in SETTINGS]
        scores = f"{fmean(s.score for s in shown):.1f} : {fmean(s.bots_score for s in shown):.1f}"
        rows.append([name, *map(_cell, shown), scores])
    header = ["Strategy", *map(str, SETTINGS), "Score : bots'"]
    print_table("Wins over the fair share (and over a bot's, counted whole)", header, rows)


def print_responses(responses: Mapping[str, Weights], games: int, seed: str) -> None:
    rows = []
    for setting in SETTINGS:
        shown = showing(rival(responses[str(setting)]), setting, games, seed)
        share = f"{shown.share.mean:.2f} ± {shown.share.margin:.2f}"
        scores = f"{shown.score:.1f} : {shown.bots_score:.1f}"
        rows.append([str(setting), share, f"{shown.whole:.2f}", scores])
    header = ["Players, pace", "Over the fair share", "Counted whole", "Score : bots'"]
    print_table("Best responses", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="for each figure")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--only", nargs="*", choices=STRATEGIES, help="these fixed strategies")
    parser.add_argument("--search", type=int, metavar="STEPS", help="look for best responses")
    parser.add_argument("--start", choices=STRATEGIES, help="search from here, not the saved ones")
    parser.add_argument("--save", action="store_true", help=f"replace {BEST_RESPONSES.name}")
    arguments = parser.parse_args()
    responses = json.loads(BEST_RESPONSES.read_text("utf-8"))
    if arguments.search:
        for setting in SETTINGS:
            start = STRATEGIES[arguments.start] if arguments.start else responses[str(setting)]
            responses[str(setting)] = search(start, setting, arguments.search, arguments.seed)
        if arguments.save:
            BEST_RESPONSES.write_text(json.dumps(responses, indent=1) + "\n", "utf-8")
    elif names := list(STRATEGIES) if arguments.only is None else arguments.only:
        print_fixed(names, arguments.games, arguments.seed)
    if not arguments.only:
        print_responses(responses, arguments.games, arguments.seed)


if __name__ == "__main__":
    main()
