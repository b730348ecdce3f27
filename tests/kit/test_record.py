"""A record holds as it was made, and after any change it fails and names the place."""

import json
from copy import deepcopy

import pytest

from pbem.games.messenger import Messenger
from pbem.games.plots import Plots
from pbem.kit.match import Entry, commitment
from pbem.kit.record import RecordError, make_record, verify_record
from pbem.kit.simulation import RANDOM, Playthrough, play_game, settle
from tests.support.example_game import Bids

GAMES = {game.name: game for game in (Plots(), Messenger(), Bids())}
OPTIONS = {"plots": {"cards": "2"}}


def record_of(played):
    record = make_record(
        played.match.game, "amber-fox", played.opening, played.entries, played.seals
    )
    return json.loads(json.dumps(record))


def finished(name, seed=1):
    game = GAMES[name]
    return play_game(game, settle(game, OPTIONS.get(name)), [RANDOM] * 3, seed)


def leaves(data, path=()):
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, key))
    else:
        yield path, data


def changed(record, path, value):
    inner = copy = deepcopy(record)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return copy


def failure(record, **known):
    with pytest.raises(RecordError) as caught:
        verify_record(record, GAMES, **known)
    assert str(caught.value).isprintable()
    return str(caught.value)


@pytest.mark.parametrize("name", GAMES)
def test_a_true_record_holds(name):
    played = finished(name)
    mailed = [played.seals[0], played.seals[2].upper().replace("-", " ")]
    verified = verify_record(record_of(played), GAMES, commitment=commitment("1"), seals=mailed)
    assert verified.finished
    assert len(verified.moves) == len(played.entries)
    assert [verified.place_of(seal) for seal in mailed] == [0, 2]
    assert verified.winners == list(GAMES[name].winners(played.match.state))


@pytest.mark.parametrize("name", GAMES)
def test_changing_any_value_is_caught_where_it_stands(name):
    record = record_of(finished(name))
    places = {"start": "the start", "scores": "the result", "winners": "the result"}
    for path, value in leaves(record):
        if path == ("table",):
            continue
        other = {bool: lambda v: not v, int: lambda v: v + 1}.get(type(value), "{}1".format)(value)
        message = failure(changed(record, path, other))
        if path[0] == "moves":
            assert message.startswith(f"move {path[1] + 1} "), path
        else:
            assert message.startswith(places.get(path[0], "")), path


def test_the_messenger_record_holds_its_translations():
    assert any("texts" in move for move in record_of(finished("messenger"))["moves"])


def test_a_card_turned_round_is_caught_even_if_it_never_counted():
    record = record_of(finished("plots"))
    cards = [(at, m["command"]) for at, m in enumerate(record["moves"]) if "DIS" in m["command"]]
    assert cards
    for at, command in cards:
        forged = changed(record, ("moves", at, "command"), command.replace("DISSENT", "COOPERATE"))
        assert failure(forged).startswith(f"move {at + 1} ")
        assert failure(forged).endswith("this is not what was sealed")


@pytest.mark.parametrize("name", GAMES)
def test_dropping_or_adding_a_move_is_caught_even_when_renumbered(name):
    record = record_of(finished(name))
    moves = record["moves"]
    for at in range(len(moves)):
        for forged, place in (
            (moves[:at] + moves[at + 1 :], at + 1),
            (moves[: at + 1] + moves[at:], at + 2),
        ):
            renumbered = [move | {"number": n} for n, move in enumerate(forged, 1)]
            expected = f"move {place} " if place <= len(forged) else "the result: the moves stop"
            assert failure(record | {"moves": forged}).startswith(expected)
            assert failure(record | {"moves": renumbered}).startswith(expected)


def test_dropping_a_draw_is_caught():
    record = record_of(finished("bids"))
    del record["moves"][2]["draws"]
    assert failure(record).startswith("move 3 ")


def test_a_game_rewritten_whole_is_caught_only_by_what_was_mailed():
    true = finished("plots")
    rewritten = Playthrough.begin(GAMES["plots"], true.opening.setup, [RANDOM] * 3, 1)
    while not rewritten.match.over:
        rewritten.take(Entry("missed", rewritten.match.decisions[0].seat))
    assert verify_record(record_of(rewritten), GAMES, commitment=commitment("1")).finished
    assert "no move in this record" in failure(record_of(rewritten), seals=[true.seals[1]])
    assert "not yours" in failure(record_of(finished("plots", 2)), commitment=commitment("1"))


def test_undone_moves_stay_in_the_record_and_a_stopped_game_says_so():
    played = Playthrough.begin(GAMES["bids"], settle(GAMES["bids"]), [RANDOM] * 2)
    played.take(played.next_entry())
    played.take(Entry("undo", keep=0))
    played.take(Entry("missed", "north"))
    record = record_of(played)
    verified = verify_record(record, GAMES, seals=played.seals)
    assert (len(verified.moves), verified.finished, verified.winners) == (3, False, [])
    assert failure(changed(record, ("moves", 1, "keep"), 1)).startswith("move 2 (undo)")


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"format": 2}, "this pbem reads 1"),
        ({"game": "chess"}, "'chess' is not installed"),
        ({"rules_version": 9}, "version 9 of Plots"),
        ({"claims": []}, "not for 0 players"),
        ({"setup": {}}, "the start: it cannot be replayed"),
        ({"moves": [7]}, "move 1: should be an object"),
        ({"moves": [{"number": 1, "kind": "move"}]}, "move 1 seal: field required"),
        ({"scores": None}, "scores: input should be"),
        ({"seed": "\ud800"}, "seed"),
        ({"note\x1b[2J": 1}, "extra inputs"),
    ],
)
def test_a_malformed_record_gets_one_line(change, says):
    assert says in failure(record_of(finished("plots")) | change)


def test_a_record_is_replayed_under_the_rules_of_its_day():
    class Revised(Plots):
        version = Plots.version + 1

        def start(self, setup, claims, chance):
            return super().start(setup | {"cards": 1}, claims, chance)

        def at_version(self, version):
            return Plots() if version == Plots.version else super().at_version(version)

    for game in Plots(), Revised():
        played = play_game(game, {"cards": 3}, ["sly", "loyal"], 5)
        record = make_record(game, "t", played.opening, played.entries, played.seals)
        assert verify_record(record, {"plots": Revised()}).finished
