"""What earlier releases stored must open, play on to the end and verify."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from sqlmodel import select

from pbem.config import load_settings
from pbem.kit.record import verify_record
from pbem.kit.registry import installed_games
from pbem.referee.tables import play
from pbem.store.database import SQLITE_FILE, default_url
from pbem.store.models import OutboxItem, Table
from pbem.wiring.opening import open_database
from tests.support.club import Club, standings_in
from tests.support.office import MONDAY, Office, restore_at
from tests.support.players import Mail, Party, any_choice
from tests.support.sizes import size
from tests.support.web import URL, Surfer

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("release-*"))
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_every_release_is_kept():
    assert [path.name for path in RELEASES][:3] == ["release-1", "release-2", "release-3"]


@every_release
def test_its_records_verify(release):
    for game in "plots", "messenger":
        record = json.loads((release / f"{game}-record.json").read_bytes())
        assert verify_record(record, installed_games()).finished


@every_release
@pytest.mark.parametrize(
    "source", [pytest.param("database.sqlite3", marks=pytest.mark.slow), "backup.zip"]
)
def test_its_games_play_on(release, source, tmp_path):
    settings = load_settings(Path(shutil.copy(release / "pbem.toml", tmp_path)), {})
    if source == "backup.zip":
        restore_at(MONDAY, settings, release / source)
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
            party.play_out(any_choice(Random(2), size(4, 1000)))
            result = next(mail for mail in party[0].mails if mail.kind == "result")
            record = json.loads(result.part(name="record.json"))
            assert verify_record(record, installed_games(), seals=seals[name]).finished


@every_release
def test_its_standings_are_whole(release, tmp_path):
    file = shutil.copy(release / "database.sqlite3", tmp_path / SQLITE_FILE)
    with closing(sqlite3.connect(file)) as database:
        stored = database.execute(
            "SELECT game, name, games, wins, points, missed, mu - 3 * sigma "
            "FROM standings JOIN people ON id = person_id WHERE games > 0"
        ).fetchall()
    assert {row[0] for row in stored} == {"plots", "messenger"}
    office = Office(default_url(tmp_path))
    with closing(office.database):
        for game, name, games, wins, points, missed, rating in stored:
            rows = standings_in(office.player("Zed").command(f"STANDINGS {game}"))
            worth, *figures = next(map(float, row[-5:]) for row in rows if row[1] == name)
            assert figures == pytest.approx([games, wins, points, missed], abs=0.051)
            assert worth == pytest.approx(rating if game == "plots" else points / games, abs=0.051)


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
def test_its_tournament_goes_on_to_a_champion(release, tmp_path):
    shutil.copy(release / "database.sqlite3", tmp_path / SQLITE_FILE)
    office = Office(default_url(tmp_path))
    office.now += 60
    with closing(office.database):
        club = Club(office, 4, game=None)
        for member in (club.organiser, *club.players):
            member.mails.append(Mail((release / "tournament" / f"{member.name}.eml").read_bytes()))
        assert "with 1 game still in play" in club.order("STATUS")
        assert {row[-2] for row in standings_in(club.play_out(Random(2)))} == {"2"}


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda path: path.name)
def test_what_it_left_open_can_be_taken_up(release, tmp_path):
    shutil.copy(release / "database.sqlite3", tmp_path / SQLITE_FILE)
    office = Office(default_url(tmp_path), web_url=URL)
    office.now += 60
    with closing(office.database):
        (asked, question), (guest, invitation) = (
            (office.player(file.stem), Mail(file.read_bytes()))
            for file in sorted((release / "open").glob("*.eml"))
        )
        assert asked.reply("yes", question).played == ["PASS"]
        assert asked.reply("CALL OFF").kind == "result"
        assert "Welcome to the club" in guest.reply("JOIN", invitation)
        web, browser = json.loads((release / "open" / "web.json").read_bytes()), Surfer(office)
        assert "The game begins" in browser.get(web["replay"])
        browser.cookies = web["cookies"]
        assert "Your last finished games" in browser.get("/")


def _seals(party):
    return re.findall(r"\b(?:[a-z2-7]{4}-){3}[a-z2-7]{4}\b", " ".join(p.last.text for p in party))


def test_two_spellings_of_a_gmail_address_in_release_1_stay_two_people(tmp_path):
    file = shutil.copy(RELEASES[0] / "database.sqlite3", tmp_path / SQLITE_FILE)
    spellings = {"ann@players.test": "a.nn@gmail.com", "bo@players.test": "an.n@googlemail.com"}
    with closing(sqlite3.connect(file)) as database, database:
        database.executemany("UPDATE people SET address = ?2 WHERE address = ?1", spellings.items())
    office = Office(default_url(tmp_path))
    with closing(office.database), office.referee.transaction() as tx:
        people = [tx.person(address) for address in (*spellings.values(), "ann@gmail.com")]
        assert [person.name for person in people] == ["Ann", "Bo", "Ann"]


def test_release_2s_clocks_run_on_and_its_waiting_mail_keeps_its_news(tmp_path):
    file = shutil.copy(RELEASES[1] / "database.sqlite3", tmp_path / SQLITE_FILE)
    clocks = "SELECT id, asked, due FROM members WHERE due IS NOT NULL AND person_id IS NOT NULL"
    with closing(sqlite3.connect(file)) as database, database:
        before = database.execute(clocks).fetchall()
        [(mail_id, events)] = database.execute(
            "SELECT max(outbox.id), events FROM outbox JOIN members ON members.id = member_id "
            "JOIN tables ON tables.id = table_id"
        )
        waiting = "UPDATE outbox SET stage = 'waiting', news_from = ? WHERE id = ?"
        database.execute(waiting, ('{"": 2}', mail_id))
    office = Office(default_url(tmp_path))
    office.now += 60
    with closing(office.database), office.referee.transaction() as tx:
        for table_id in tx.session.exec(select(Table.id).where(Table.status == "playing")).all():
            play.open_decisions(tx.table(table_id))
        assert tx.session.get_one(OutboxItem, mail_id).tells == list(range(2, events)) != []
    with closing(sqlite3.connect(file)) as database:
        assert database.execute(clocks).fetchall() == before != []
