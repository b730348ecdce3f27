"""docs/configuration.md leaves nothing out, and names nothing that is gone."""

import re
from pathlib import Path

from typer.main import get_command

from pbem.cli import SUBCOMMANDS, build
from pbem.config import SECRETS, Settings

PAGE = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text()
ROWS = dict(re.findall(r"^\| `([^`]+)` \|(.*)", PAGE, re.MULTILINE))


def commands(group, words):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{words} {name}")
        else:
            yield f"{words} {name}", command


def test_every_key_has_a_row():
    assert {name for name in ROWS if " " not in name} == set(Settings.model_fields)
    assert [key for key in SECRETS if f"`{key}_file`" not in PAGE] == []


def test_every_subcommand_has_a_row_with_its_flags():
    rows = {
        re.match(r"pbem( [a-z-]+)+", name)[0]: text for name, text in ROWS.items() if " " in name
    }
    real = dict(commands(get_command(build(list(SUBCOMMANDS))), "pbem"))
    assert set(rows) == set(real)
    for name, command in real.items():
        flags = {each.opts[0] for each in command.params if each.opts[0].startswith("--")}
        assert set(re.findall(r"--[a-z-]+", rows[name])) == flags - {"--config"}, name
