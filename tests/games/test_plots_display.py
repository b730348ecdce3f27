"""What Plots players see: the view, the table and the buttons."""

from collections import Counter
from random import Random

import pytest
from pydantic import TypeAdapter

from pbem.games.plots.state import COLOURS
from pbem.games.plots.view import View
from pbem.kit.conformance import lines_of
from pbem.kit.page import Grid, Stacks
from pbem.kit.simulation import RANDOM, Playthrough, settle
from tests.support.plots import GAME, Table, intrigue

SERVER_VERBS = """help rules list games standings confirm unsubscribe forget set away back new join
leave watch rematch status history resign mute report check next if always orders cancel invite
uninvite start close pause resume extend admin end""".split()  # noqa: SIM905


def test_the_json_view():
    view = TypeAdapter(View).dump_python(intrigue().view("red"), mode="json")
    assert view["hands"] == {"red": 10, "blue": 10, "green": 11}
    assert view["deals"] == [
        {
            "id": 1,
            "sides": ["red", "blue"],
            "height": 2,
            "riders": [{"seat": "green", "backs": "red", "height": 1}],
            "parties": [
                {"hand": 10, "temptation": 0, "refusals": 0},
                {"hand": 10, "temptation": 1, "refusals": 0},
            ],
        }
    ]
    assert (view["sealed"], view["offered"]) == ({"1": "DISSENT"}, "DISSENT")


def test_others_cannot_tell_an_honest_red_from_a_false_one():
    honest, false = intrigue("COOPERATE", "COOPERATE"), intrigue("DISSENT", "DISSENT")
    assert [event.text for event in honest.events] == [event.text for event in false.events]
    for seat in ("blue", "green", None):
        assert honest.view(seat) == false.view(seat)
    assert honest.view("red") != false.view("red")


def test_redraw_changes_every_secret_but_the_seats_own():
    state, seen = intrigue().state, set()
    for seed in range(30):
        GAME.redraw(state, "blue", Random(seed))
        seen.add((state.tops[1]["red"], state.tops[1]["blue"], state.offered))
    assert len(seen) == 4
    assert {blue for _, blue, _ in seen} == {"COOPERATE"}


def test_the_table_shows_stacks_and_marks_the_secrets():
    blocks = GAME.show(intrigue().view("red"))
    (deal,) = (block for block in blocks if isinstance(block, Stacks))
    assert list(lines_of([deal])) == ["Deal 1, 2 high", "red, cheating", "green rides", "blue"]
    assert list(lines_of(block for block in blocks if block.secret and block is not deal)) == [
        "Pending: red's offer to green (cheating)."
    ]
    assert deal.secret
    assert not any(block.secret for block in GAME.show(intrigue().view(None)))


def test_each_move_is_on_the_board_once_and_makes_sense_without_it():
    table = Table(*COLOURS)
    for partner in COLOURS[1:]:
        table.play(f"{partner}: DEAL yellow COOPERATE", "yellow: ACCEPT COOPERATE")
    choices, board = GAME.choices(table.view("yellow")), GAME.show(table.view("yellow"))
    assert len({(choice.group, choice.label) for choice in choices}) == 36
    carried = Counter(choice.command for block in board for choice in block.choices)
    assert carried == Counter(choice.command for choice in choices)
    for number, deal in enumerate((block for block in board if isinstance(block, Stacks)), 1):
        assert {choice.command.split()[1] for choice in deal.choices} == {str(number)}


@pytest.mark.parametrize("players", GAME.players)
def test_hints_are_legal_and_no_line_begins_with_a_command_word(players):
    played = Playthrough.begin(GAME, settle(GAME, {"cards": "5"}), [RANDOM] * players)
    lines, blocks = list(GAME.pitch), list(GAME.rules())
    while entry := played.next_entry():
        view = played.match.view(entry.seat)
        choices, hints = GAME.choices(view), GAME.hints(view)
        assert {form for _, form in hints} <= {choice.command for choice in choices}
        assert {form.split()[0] for _, form in hints} == {c.command.split()[0] for c in choices}
        lines += [purpose for purpose, _ in hints] + [played.match.decisions[0].prompt]
        blocks += GAME.show(view)
        played.take(entry)
    blocks += GAME.dossier(played.match.state, [event.fact for event in played.events])
    lines += [*lines_of(blocks), *(event.text for event in played.events)]
    first_words = {line.split()[0].strip(":,.").casefold() for line in lines if line}
    assert first_words & {*GAME.grammar.verbs, *SERVER_VERBS} <= {"deal", "commands"}
    assert not any(GAME.grammar.read(line) for line in lines if line.startswith("Deal"))
    for grid in (block for block in blocks if isinstance(block, Grid)):
        widths = [max(map(len, column)) for column in zip(grid.header, *grid.rows, strict=True)]
        assert sum(widths) + 2 * (len(widths) - 1) <= 40
