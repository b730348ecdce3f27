"""What Plots players see: the view, the table, the buttons and the dossier."""

from collections import Counter
from random import Random

import pytest
from pydantic import TypeAdapter

from pbem.games.plots.state import COLOURS
from pbem.games.plots.view import View
from pbem.kit.conformance import lines_of
from pbem.kit.page import Card, Facts, Grid, Stacks
from pbem.kit.simulation import RANDOM, Playthrough, play_game, settle
from tests.support.plots import GAME, Table

SERVER_VERBS = """help rules list games standings confirm unsubscribe forget set away back new join
leave watch rematch status history resign mute report check next if always orders cancel invite
uninvite start close pause resume extend admin end""".split()  # noqa: SIM905


def intrigue(covered="COOPERATE", top="DISSENT"):
    table = Table("red", "blue", "green")
    table.play(f"red: DEAL blue {covered}", "blue: ACCEPT COOPERATE", "green: RIDE 1 red")
    table.play(f"red: RAISE 1 {top}", "blue: ACCEPT COOPERATE")
    return table.play(f"red: DEAL green {top}")


def test_the_json_view():
    view = TypeAdapter(View).dump_python(intrigue().view("red"), mode="json")
    assert view["hands"] == {"red": 10, "blue": 10, "green": 11}
    assert view["deals"] == [
        {
            "id": 1,
            "sides": ["red", "blue"],
            "height": 2,
            "riders": [{"seat": "green", "backs": "red", "height": 1}],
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
    assert list(lines_of([deal])) == [
        "#1 red and blue",
        "red (you), 2 high",
        "green rides red, 1 high",
        "blue, 2 high",
    ]
    assert [block for block in blocks if block.secret] == [
        Facts([("#1 with blue", "DISSENT"), ("Proposed to green", "DISSENT")], secret=True)
    ]
    assert not any(block.secret for block in GAME.show(intrigue().view(None)))


def test_six_players_get_a_few_rows_of_buttons():
    table = Table(*COLOURS)
    for partner in COLOURS[1:]:
        table.play(f"{partner}: DEAL yellow COOPERATE", "yellow: ACCEPT COOPERATE")
    choices = GAME.choices(table.view("yellow"))
    rows = Counter(choice.group for choice in choices)
    assert (len(choices), len(rows)) == (36, 7)
    assert len({(choice.group, choice.label) for choice in choices}) == 36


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
        lines += [choice.group for choice in (*choices, *GAME.extras(view))]
        blocks += GAME.show(view)
        played.take(entry)
    blocks += GAME.dossier(played.match.state, [event.fact for event in played.events])
    lines += [*lines_of(blocks), *(event.text for event in played.events)]
    first_words = {line.split()[0].strip(":,.").casefold() for line in lines}
    assert not first_words & {*GAME.grammar.verbs, *SERVER_VERBS}
    for grid in (block for block in blocks if isinstance(block, Grid)):
        widths = [max(map(len, column)) for column in zip(grid.header, *grid.rows, strict=True)]
        assert sum(widths) + 2 * (len(widths) - 1) <= 40


def test_the_dossier_turns_over_every_card():
    table = intrigue().play("green: DECLINE", "blue: REDEEM 1", "red: ACCEPT")
    table.play("green: DEAL blue COOPERATE", "blue: ACCEPT DISSENT")
    table.play("red: PASS", "blue: PASS", "green: PASS")
    honours = {block.title: block.lines[0] for block in table.dossier if isinstance(block, Card)}
    assert honours == {
        "The deepest cut": (
            "Red took 2 points from #1 in round 3, and left blue's side with nothing."
        ),
        "The snake": "Red sealed a dissent on 2 cards.",
        "The saint": "Green sealed 1 card and never dissented.",
        "Too trusting": "Blue lost 2 points to cheats.",
        "The passenger": "Green made 1 point by riding.",
        "The sixth sense": "Green walked away from 1 trap.",
    }
    assert list(lines_of(block for block in table.dossier[1:] if not isinstance(block, Card))) == [
        "Who betrayed whom",
        "Red betrayed blue on #1, which cost blue 2 points.",
        "How the scores grew",
        "Round red blue green",
        "3 2 0 1",
        "Every sealed card",
        "#1 red blue",
        "1 cooperate cooperate",
        "2 DISSENT cooperate",
        "Green rode red, 1 high. Red turned traitor at level 2. Cashed in round 3. Blue "
        "cooperated, but red dissented. Red got 2, green 1 and blue nothing.",
        "#2 green blue",
        "1 cooperate DISSENT",
        "Never redeemed. It would have paid blue 1.",
        "Proposals that came to nothing",
        "Round 3: red's deal with green was a trap.",
    ]


def test_the_dossier_of_a_stopped_game_shows_the_open_proposal():
    assert "Round 3: red's deal with green was a trap." in lines_of(intrigue().dossier)


def test_the_dossier_of_a_game_without_cards():
    table = Table("red", "blue").play("red: PASS", "blue: PASS")
    assert list(lines_of(table.dossier)) == [
        "Not one card was sealed, so there is nothing to reveal."
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_dossier_counts_as_many_stances_as_were_typed(seed):
    played = play_game(GAME, settle(GAME), [RANDOM] * 4, seed)
    typed = Counter(entry.command.split()[-1] for entry in played.entries)
    blocks = GAME.dossier(played.match.state, [event.fact for event in played.events])
    cells = Counter(c for b in blocks if isinstance(b, Grid) for row in b.rows for c in row)
    text = "\n".join(lines_of(blocks))
    assert cells["DISSENT"] + text.count("was a trap") == typed["DISSENT"] > 0
    assert cells["cooperate"] + text.count("was honest") == typed["COOPERATE"] > 0
