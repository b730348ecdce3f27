"""What earlier releases stored must open, play on to the end and verify."""

import json
import re
import shutil
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from pbem.config import load_settings
from pbem.kit.record import verify_record
from pbem.kit.registry import installed_games
from pbem.operate.opening import open_database
from pbem.operate.restore import restore_backup
from pbem.store.database import SQLITE_FILE, default_url
from tests.support.office import Office
from tests.support.players import Mail, Party, any_choice

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("release-*"))
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_the_first_release_is_kept():
    assert "release-1" in [path.name for path in RELEASES]


@every_release
def test_its_records_verify(release):
    for game in "plots", "messenger":
        record = json.loads((release / f"{game}-record.json").read_bytes())
        assert verify_record(record, installed_games()).finished


@every_release
@pytest.mark.parametrize("source", ["database.sqlite3", "backup.zip"])
def test_its_games_play_on(release, source, tmp_path):
    settings = load_settings(Path(shutil.copy(release / "pbem.toml", tmp_path)), {})
    if source == "backup.zip":
        restore_backup(settings, release / source)
        assert (settings.data_dir / "decks" / "house.toml").exists()
    else:
        settings.data_dir.mkdir()
        shutil.copy(release / source, settings.data_dir / SQLITE_FILE)
    open_database(settings).close()
    office = Office(default_url(settings.data_dir))
    office.now += 60
    with closing(office.database):
        tables = {}
        for file in sorted((release / "mail").glob("*.eml")):
            player = office.player(file.stem)
            player.mails.append(Mail(file.read_bytes()))
            tables.setdefault(player.last.table, Party()).append(player)
        seals = {name: _seals(party) for name, party in tables.items()}
        assert seals["plots-in-play"] and seals["messenger-in-play"]

        [keeper] = [player for player in tables["plots-in-play"] if not player.state["your_move"]]
        assert "NEXT PASS" in keeper.reply("ORDERS")
        assert tables["forming"][1].reply("SET JSON on\nJOIN").kind != "error"
        for name, party in tables.items():
            party.play_out(any_choice(Random(2)))
            result = next(mail for mail in party[0].mails if mail.kind == "result")
            record = json.loads(result.part(name="record.json"))
            assert verify_record(record, installed_games(), seals=seals[name]).finished


def _seals(party):
    return re.findall(r"\b(?:[a-z2-7]{4}-){3}[a-z2-7]{4}\b", " ".join(p.last.text for p in party))
