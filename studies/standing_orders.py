"""How many mails a four-player game of Plots waits on and sends, with and without standing orders.

python -m studies.standing_orders [GAMES]
"""

import random
import statistics
import sys
import tempfile

from pydantic import TypeAdapter

from pbem.games.plots import Plots
from pbem.games.plots.view import View
from studies.figures import estimate
from tests.support.office import Office

PLOTS = Plots()
VIEW = TypeAdapter(View)
POLICIES = {
    "no orders": (),
    "deals and raises": ("DEAL", "RAISE"),
    "redemptions too": ("DEAL", "RAISE", "REDEEM"),
}


def sensible_orders(view, kinds):
    """Cooperate with anyone, until they are caught cheating you. Redeem when asked."""
    orders = []
    for kind in kinds:
        if kind == "REDEEM":
            orders.append("ALWAYS IF REDEEM THEN ACCEPT")
            continue
        orders.append(f"ALWAYS IF {kind} THEN ACCEPT COOPERATE")
        cheats = [s for s in view.order if s != view.seat and view.conduct[s][view.seat].dissented]
        orders += [f"ALWAYS IF {kind} FROM {cheat} THEN ACCEPT DISSENT" for cheat in cheats]
    return orders


def play(office, kinds, seed):
    """Orders travel with a player's moves, so they cost no mail of their own."""
    rng = random.Random(seed)
    party = office.party("plots", 4, names=[f"{name}{seed}" for name in "ABCD"])
    tempers = dict(zip(party, rng.sample(PLOTS.tempers, 4), strict=True))
    sent, waits = office.sent, 0
    while mover := party.mover:
        view = VIEW.validate_python(mover.state["view"])
        move = PLOTS.bot_move(view, rng, tempers[mover])
        orders = sensible_orders(view, kinds) if "PASS" in mover.state["choices"] else []
        assert mover.reply("\n".join([*orders, move])).kind != "error", mover.last
        waits += 1
    return waits, office.sent - sent


def main():
    games = int(sys.argv[1]) if sys.argv[1:] else 40
    print(f"Means of {games} games, with 95% intervals")
    baseline = None
    for name, kinds in POLICIES.items():
        with tempfile.TemporaryDirectory() as folder:
            office = Office(f"sqlite:///{folder}/site.sqlite3")
            waits, sent = zip(*(play(office, kinds, seed) for seed in range(games)), strict=True)
        baseline = baseline or statistics.mean(waits)
        saved = 1 - statistics.mean(waits) / baseline
        print(f"{name:18} waits {_mean(waits)}  sent {_mean(sent)}  {saved:4.0%} fewer waits")


def _mean(values):
    margin = estimate(values).margin
    return f"{statistics.mean(values):4.0f} ± {margin:.0f}"


if __name__ == "__main__":
    main()
