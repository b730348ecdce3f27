"""How many days and mails a game of Plots takes, if each player looks at their mail once a day.

python -m studies.pace [GAMES]               whole games by mail, under a simulated clock
python -m studies.pace [GAMES] --estimates   what invitations say, against games without mail
python -m studies.pace [GAMES] --tournament  tournaments of sixteen by mail, in both games
"""

import argparse
import itertools
import random
import statistics
import tempfile
from collections import Counter

from pbem.durations import DAY
from pbem.kit.match import Entry
from pbem.kit.registry import installed_games
from pbem.kit.simulation import Playthrough, move_by, settle, stand_in
from studies.figures import estimate
from tests.support.club import Club
from tests.support.office import Office

PACES = ("turns", "together")
SEATINGS = {
    "plots": [(2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (2, 1), (2, 4), (3, 1), (3, 3), (4, 2)],
    "messenger": [(2, 0), (3, 0), (4, 0), (2, 1), (2, 2), (3, 1)],
}
"""People and bots."""
OPTIONS = {
    "plots": [{"pace": pace, "cards": cards} for pace in PACES for cards in ("3", "6", "12", "24")],
    "messenger": [{}, {"rounds": "2"}, {"max_offers": "1"}],
}


def looks(people, rng):
    """Who looks at their mail, and after how many days: each once a day, at a new random time."""
    for day in itertools.count():
        yield from sorted(((day + rng.random(), who) for who in people), key=lambda look: look[0])


def whole_answer(match, seat, temper, rng):
    """One move, or in a sealed round all of a sheet. Each is chosen from the seat's view."""
    game, sealed_round, moves = match.game, match.sealed_round, []
    while True:
        moves.append(game.bot_move(match.view(seat), rng, temper))
        match.apply(Entry("move", seat, moves[-1]))
        if moves[-1].startswith("GRANT"):
            continue
        if sealed_round is None or match.sealed_round != sealed_round or not match.decision(seat):
            return "\n".join(moves)


def copy_of_match(office, name):
    """Nothing that is played on it is stored."""
    with office.referee.transaction() as tx:
        return tx.table_named(name).match


def play_by_mail(office, players, options, seed):
    """Gives the days from the start to the result, and the mails sent and received in them."""
    rng = random.Random(seed)
    party = office.party("plots", players, options, names=[f"{name}{seed}" for name in "ABCDEF"])
    tempers = {player: rng.choice(office.site.games["plots"].tempers) for player in party}
    started, sent_before, written = office.now, office.sent, 0
    for day, player in looks(party, rng):
        office.advance(max(started + day * DAY - office.now, 0))
        while player.state["your_move"]:  # the answer to their mail may ask them again
            match = copy_of_match(office, party.name)
            answer = player.reply(whole_answer(match, player.seat, tempers[player], rng))
            assert answer.kind != "error", answer
            written += 1
        if party.over:
            break
    return day, office.sent - sent_before, written


def hold_a_tournament(office, game, options, seed):
    """Gives the days from the invitations to the champion, the mails sent in all and on the
    busiest day, and those that the players wrote."""
    rng, started, sent_on, written = random.Random(seed), office.now, Counter(), 0
    club = Club(office, 16, game, options)
    tempers = {player: rng.choice(office.site.games[game].tempers) for player in club.players}
    for day, player in looks(club.players, rng):
        office.advance(max(started + day * DAY - office.now, 0))
        if day < 1:
            club.join([player])
        while turns := player.turns:
            match, seat = copy_of_match(office, turns[0].table), turns[0].state["seat"]
            answer = player.reply(whole_answer(match, seat, tempers[player], rng), turns[0])
            assert answer.kind != "error", answer
            written += 1
        sent_on[int(day)] += office.sent - sent_on.total()
        if club.closing:
            break
    return day, office.sent, max(sent_on.values()), written + len(club.players)


def play_without_mail(game, setup, people, bots, seed):
    """Gives the days. Bots and translations answer at once."""
    rng = random.Random(seed)
    tempers = rng.choices(game.tempers, k=people + bots)
    played = Playthrough.begin(game, setup, tempers, seed)
    match, slow = played.match, played.match.seats[:people]
    schedule = looks(slow, rng)
    day, looking = 0, None
    while not match.over:
        seats = [d.seat for d in match.decisions if d.seat == looking or d.seat not in slow]
        if match.translation:
            match.apply(Entry("translation", texts=stand_in(match.translation)))
        elif seats:
            move = move_by(played.players[seats[0]], game, match.view(seats[0]), rng)
            match.apply(Entry("move", seats[0], move))
        else:
            day, looking = next(schedule)
    return day


def report_games_by_mail(games):
    print(f"Means of {games} games by mail, with 95% intervals")
    for players, pace in itertools.product((4, 6), PACES):
        with tempfile.TemporaryDirectory() as folder:
            office = Office(f"sqlite:///{folder}/site.sqlite3")
            results = [play_by_mail(office, players, f"pace={pace}", n) for n in range(games)]
        days, sent, written = zip(*results, strict=True)
        print(
            f"{players} players, pace={pace:8}  days {_mean(days)} (longest {max(days):.0f})  "
            f"mails to players {_mean(sent)}  from players {_mean(written)}",
            flush=True,
        )


def report_tournaments(count):
    print(f"Means of {count} tournaments by mail, with 95% intervals")
    for game, options in ("plots", ""), ("plots", "cards=6"), ("messenger", "style=intrigue"):
        results = []
        for seed in range(count):
            with tempfile.TemporaryDirectory() as folder:
                office = Office(f"sqlite:///{folder}/site.sqlite3")
                results.append(hold_a_tournament(office, game, options, seed))
        days, sent, busiest, written = map(_mean, zip(*results, strict=True))
        print(
            f"{game} {options:14}  days {days}  mails to players {sent}  on the busiest day "
            f"{busiest}  from players {written}",
            flush=True,
        )


def report_estimates(games):
    print(f"Mean days of {games} games / the estimate, for people+bots")
    for name, seatings in SEATINGS.items():
        game = installed_games()[name]
        print(f"{name:24}", *(f"{f'{people}+{bots}':>11}" for people, bots in seatings))
        for options in OPTIONS[name]:
            setup, cells = settle(game, options), []
            for seating in seatings:
                days = [play_without_mail(game, setup, *seating, seed) for seed in range(games)]
                expected = game.expected_days(setup, *seating)
                cells.append(f"{statistics.mean(days):5.1f}/{expected:5.1f}")
            typed = " ".join(f"{option}={value}" for option, value in options.items())
            print(f"{typed:24}", *cells, flush=True)


def _mean(values):
    figure = estimate(values)
    return f"{figure.mean:5.1f} ± {figure.margin:.1f}"


def main():
    parser = argparse.ArgumentParser(prog="python -m studies.pace")
    parser.add_argument("games", nargs="?", type=int, default=30)
    parser.add_argument("--estimates", action="store_true")
    parser.add_argument("--tournament", action="store_true")
    arguments = parser.parse_args()
    by_mail = report_tournaments if arguments.tournament else report_games_by_mail
    (report_estimates if arguments.estimates else by_mail)(arguments.games)


if __name__ == "__main__":
    main()
