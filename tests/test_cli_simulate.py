import re
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from pbem.cli import build
from pbem.errors import OperatorError


def simulate(line):
    arguments = ["simulate", *line.split()]
    return CliRunner().invoke(build(["simulate"]), arguments, catch_exceptions=False).output


def test_the_table_groups_by_temper_seat_and_trait():
    output = simulate("plots --games 6 --bots sly,random,random cards=2")
    assert output.startswith("Plots: 6 games of 3 players, seed 0")
    assert re.search(r"temper +random +12 +\d\.\d\d ± \d\.\d\d +\d+\.\d ± \d+\.\d", output)
    assert re.search(r"seat +blue", output)
    assert re.search(r"turn order +1 +6 ", output)


def test_the_seed_decides_the_figures():
    first, again, other = (simulate(f"plots --games 4 --seed {n}").split("\n", 1) for n in "112")
    assert first[1] == again[1] != other[1]


def test_messenger_needs_no_models():
    assert "pottsylvanian-translator" in simulate("messenger --games 3 players=4")


@pytest.mark.parametrize("games", [1, 5])
def test_the_plot_stands_alone(tmp_path, games):
    file = tmp_path / "plot.svg"
    simulate(f"plots --games {games} --plot {file} cards=2")
    svg = file.read_text()
    assert "Share of wins by turn order" in ElementTree.fromstring(svg).itertext()
    assert ('class="ci"' in svg) == (games > 1)
    assert "script" not in svg
    assert set(re.findall(r"https?://[^\"]*", svg)) == {"http://www.w3.org/2000/svg"}


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("plot", "Did you mean plots"),
        ("plots --players 7", "for 2 to 6 players, not 7"),
        ("plots players=many", "for 2 to 6 players, not many"),
        ("plots --bots loyl", "Did you mean loyal"),
        ("plots cards=0", "from 1 to 50"),
        ("plots card=3", "Did you mean cards"),
        ("plots cards", "name=value"),
        ("plots --plot plot.png", r"name a \.svg file"),
        ("plots --plot no/such/folder.svg", "folder that exists"),
    ],
)
def test_bad_input_says_what_would_work(line, says):
    with pytest.raises(OperatorError, match=says):
        simulate(line)
