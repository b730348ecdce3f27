"""Games among players who go silent, resign, bounce and go away."""

import random

from pbem.durations import DAY
from tests.support.players import any_choice, bounce

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
LONGEST = 2000 * DAY


def play_unreliably(office, seed):
    """Gives the number of days that the game took. It fails if the game does not end."""
    rng = random.Random(seed)
    game, count = rng.choice([("plots", rng.randint(2, 6)), ("messenger", rng.randint(2, 4))])
    options = f"weekends={rng.choice(['on', 'off'])} name=t{seed:03} "
    options += "cards=2" if game == "plots" else f"rounds={rng.choice('12')}"
    party = office.party(game, count, options, names=[f"{name}{seed}" for name in NAMES])
    began, choose, silent = office.now, any_choice(rng), set()

    def vanish(player):
        silent.add(player)

    def resign(player):
        player.reply("RESIGN")
        player.reply("CONFIRM")
        silent.add(player)

    def start_bouncing(player):
        office.deliver(bounce(player.last.id, player.address))
        silent.add(player)

    def go_away(player):
        player.reply(f"AWAY {rng.randint(1, 21)}d")

    def pause(_):
        party[0].reply("PAUSE")

    def oversleep(_):
        office.advance(4 * DAY)

    while ", over." not in office.referee.administer(f"ADMIN SHOW t{seed:03}"):
        assert office.now - began < LONGEST, f"game {seed} does not end"
        mover = next((p for p in party if p.state["your_move"] and p not in silent), None)
        if mover is None:
            office.advance(4 * DAY)
        elif rng.random() < 0.4:
            rng.choice([vanish, resign, start_bouncing, go_away, pause, oversleep])(mover)
        else:
            mover.reply(choose(mover.state))
    for player in set(party) - silent:
        assert "result" in [mail.kind for mail in player.mails], f"no result in game {seed}"
    assert not office.player("Mod").mails, office.player("Mod").last
    return (office.now - began) / DAY
