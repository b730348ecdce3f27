"""No command or option is missing from HELP or from the docs."""

import re
from pathlib import Path

import pytest

from pbem.kit.registry import installed_games
from pbem.referee.commands.catalogue import COMMANDS
from pbem.referee.tables.options import table_options

DOCS = Path(__file__).parents[2] / "docs"


def missing_from(page, names):
    text = (DOCS / f"{page}.md").read_text()
    return [name for name in names if not re.search(rf"`{name}\b", text)]


def test_the_sites_commands(office):
    answer = office.player("Mod").write("HELP")
    assert [command.form for command in COMMANDS.values() if command.form not in answer] == []
    for command in COMMANDS.values():
        page = "moderating" if command.scope == "admin" else "commands"
        assert missing_from(page, [command.name]) == []


@pytest.mark.parametrize("name", ["plots", "messenger"])
def test_a_games_commands_and_options(office, name):
    game = installed_games()[name]
    common = [option.name for option in table_options(game, 1)]
    own = [option.name for option in game.options]
    answer = office.player("Ann").write(f"HELP {name}")
    assert [command.form for command in game.commands if command.form not in answer] == []
    assert [option for option in common + own if f"{option}=" not in answer] == []
    assert missing_from(name, own + [command.name for command in game.commands]) == []
    assert missing_from("commands", common) == []


def test_help_on_a_word(office):
    ann = office.player("Ann")
    assert "AWAY UNTIL <date>" in ann.write("help away")
    assert "To try it alone: NEW plots bots=2" in ann.write("Help me")
    assert "Option 1: Send me help on orders" in ann.write("HELP ordres")
