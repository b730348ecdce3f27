"""What FORGET ME leaves in the database."""

import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest

from pbem.config import Settings
from pbem.mail.message import Attachment, IncomingMail, OutgoingMail
from pbem.mail.rewording import reworded
from pbem.mail.writer import write_mail
from pbem.store import inbox
from pbem.store.models import Person
from pbem.wiring.backup import DATABASE, write_backup
from tests.support.club import Club, Member
from tests.support.players import Mail, any_choice, bounce, compose


def places_of(office, word):
    """The columns that hold it, packed or not."""
    found = set()
    with office.database.reading() as session:
        for table in Person.metadata.sorted_tables:
            for row in session.connection().execute(table.select()).mappings():
                for column, value in row.items():
                    with suppress(zlib.error, TypeError):
                        value = zlib.decompress(value)
                    if word.lower() in str(value).lower():
                        found.add(f"{table.name}.{column}")
    return found


def add_address(owner, other):
    other.reply("STATUS", next(mail for mail in reversed(owner.mails) if mail.table))
    assert "now count as yours" in owner.reply("CONFIRM")


@pytest.mark.parametrize("sends", ["Zebedee", "Second"])
def test_a_second_address_goes_too(office, sends):
    _, gone = office.party(names=("Ann", "Zebedee"))
    second = office.player("Second")
    add_address(gone, second)
    second.reply("HELP")
    office.admin(f"TRACE {second.address}")
    office.deliver(bounce("<lost@games.test>", second.address))
    office.player(sends).reply("FORGET ME", gone.last)
    office.player(sends).reply("CONFIRM", gone.last)
    assert "erased" in gone.last
    assert not places_of(office, second.address) | places_of(office, "zebedee")


@pytest.mark.parametrize("confirmed", [True, False])
def test_so_does_an_address_that_is_somebody_elses_second(office, confirmed):
    ann, _ = office.party()
    second = office.player("Second")
    second.reply("STATUS", ann.last)
    if confirmed:
        ann.reply("CONFIRM")
    assert "erased" in second.command("FORGET ME")
    assert not places_of(office, second.address)


def test_claiming_a_players_address_does_not_erase_them(office):
    party = office.party(options="cards=1")
    eve, _ = office.party(names=("Eve", "Cy"))
    office.deliver(compose(party[0].address, "STATUS", eve.last))
    party[0].mails.pop()
    eve.reply("CONFIRM")
    assert "erased" in eve.command("FORGET ME")
    party.play_out(lambda state: state["choices"][-1])


def test_earlier_names_go_from_everybodys_tickets(office):
    ann, gone, _ = party = office.party("plots", 3, "cards=1", names=("Ann", "Zebedee", "Di"))
    for name in "Quentin Blakeney-Xu", "Yolanda":
        gone.reply(f"SET NAME {name}")
        assert name.split()[0] in ann.reply("STATUS")
    party.play_out(lambda state: state["choices"][-1])
    assert "Yolanda" in office.player("Cy").command("STANDINGS plots")
    gone.command("FORGET ME")
    for word in "Zebedee", "Quentin", "Blakeney", "Yolanda":
        assert not places_of(office, word)


def test_every_spelling_of_a_gmail_address_goes(office):
    host, gone = office.player("Ann"), office.player("Zed")
    host.command("NEW plots WITH zebe.dee@googlemail.com")
    gone.address = "z.ebedee@gmail.com"
    gone.reply("JOIN", office.mailbox("zebe.dee@googlemail.com")[0])
    assert "erased" in gone.command("FORGET ME")
    assert not places_of(office, "mail.com")


def all_in_a_backup(office, folder):
    """The bytes of its database, and then whatever is packed or encoded in it, in lower case."""
    write_backup(Settings(data_dir=folder), office.database, folder / "backup.zip")
    with ZipFile(folder / "backup.zip") as zipped:
        file = Path(zipped.extract(DATABASE, folder))
    found = [file.read_bytes()]
    with closing(sqlite3.connect(file)) as copy:
        found += [
            zlib.decompress(memory) for [memory] in copy.execute("SELECT memory FROM tickets")
        ]
        for [raw] in copy.execute("SELECT raw FROM inbox UNION SELECT raw FROM outbox"):
            mail = Mail(raw or b"")
            found += [part.get_payload(decode=True) or b"" for part in mail.parts]
            found += [str(value).encode() for value in mail.message.values()]
    return b"\n".join(found).lower()


def set_aside(office, raw, sender):
    office.accept(raw, sender)
    with office.database.reading() as session:
        [(item_id, _, _)] = inbox.waiting(session, 2)
    office.referee.set_aside(item_id, IncomingMail(sender=sender), "it broke the server")
    office.run()


def handle_without_sending(office, raw):
    office.accept(raw)
    while office.intake.step():
        pass


def test_no_new_backup_holds_their_address_or_name(open_office, tmp_path):
    office = open_office(rate_limits=True)
    first = office.party("messenger", 2, "languages=none max_offers=2", names=("Zebedee", "Ann"))
    first.play_out(any_choice(Random(1)))
    gone, second = Member(office, "Zebedee"), office.player("Zebsecond")
    gone.command("SET NAME Zebedee O'Quill-Ångström")
    club = Club(office, 0, game=None)
    club.guests = [gone, *(Member(office, name) for name in ("Pia", "Quin", "Ray"))]
    invited = ", ".join(guest.address for guest in club.guests)
    club.organiser.command(f"NEW TOURNAMENT plots WITH {invited} name=cup cards=1 playing=no")
    club.join()
    mod, bo, _ = party = office.party("plots", 3, names=("Mod", "Bo", "Zebedee"))
    turn, seat = gone.last, gone.seat
    add_address(gone, second)
    gone.reply("SAY Good evening.", turn)
    bo.reply("SAY Zebedee, will you deal? I wrote to ZEBEDEE@players.test.")
    bo.reply(f"REPORT {seat} Zebedee is slow.")
    gone.reply("MODERATORS Zebedee here, at zebedee@players.test.", turn)
    assert gone.reply("hmm, perhaps a deal with Bo, cheating", turn).is_question
    office.admin(f"TRACE {gone.address}")
    office.admin(f"UNBAN {gone.address}")
    office.player("Stranger").write(f"NEW chess WITH {gone.address}")
    set_aside(office, compose(gone.address, "STATUS", turn), gone.address)
    set_aside(office, compose(bo.address, "STATUS", bo.last), bo.address)
    set_aside(office, compose(gone.address, "HELP"), None)
    office.deliver(bounce(turn.id, gone.address), "")
    question, quoted = gone.write("FORGET ME"), bo.reply("STATUS")
    handle_without_sending(office, compose(bo.address, "STATUS", quoted))
    handle_without_sending(office, compose(gone.address, f"TELL {mod.seat} Farewell.", turn))
    handle_without_sending(office, compose("reader@players.test", "STANDINGS messenger"))
    assert b"zebedee@players.test" in all_in_a_backup(office, tmp_path)

    handle_without_sending(office, compose(gone.address, "CONFIRM", question))
    handle_without_sending(office, compose(bo.address, "HELP", quoted))
    left = all_in_a_backup(office, tmp_path)
    for word in b"zebedee", b"zebsecond", b"quill", b"ngstr":
        assert word not in left, (places_of(office, word.decode()), left.partition(word)[0][-200:])

    before = len(bo.mails)
    office.run()
    assert "erased" in gone.last
    waited = next(mail for mail in bo.mails[before:] if mail.state)
    assert (waited.table, waited.state["seat"]) == (party.name, bo.seat)
    assert bo.reply("STATUS", waited).table == party.name


def test_other_peoples_words_lose_only_the_name(office):
    ann, will, cy = office.party("plots", 3, names=("Ann", "Will", "Cy"))
    question = will.write("FORGET ME")
    handle_without_sending(office, compose(ann.address, "SAY Will says he will deal.", ann.last))
    will.reply("CONFIRM", question)
    assert any("… says he will deal." in mail for mail in cy.mails)


def test_a_quote_of_an_erased_name_is_not_taken_for_typing(office):
    ann, gone, _ = office.party("plots", 3, names=("Ann", "Zebedee", "Cy"))
    earlier = ann.reply("STATUS")
    assert "Zebedee" in earlier
    gone.command("FORGET ME")
    assert "Zebedee" not in ann.reply("SET TIMEZONE Europe/Oslo", earlier)
    assert not places_of(office, "zebedee") - {"inbox.raw"}


def test_a_reworded_mail_keeps_its_headers_and_its_record():
    def written(name, html):
        files = [("state.json", f'["{name}"]'), ("record.json", '["Zoë"]')]
        return write_mail(
            OutgoingMail(
                *("games@games.test", f"{name} via pbem", "bo@players.test", f"{name} to you"),
                *("<one@games.test>", 1_800_000_000, f"From {name}:\nHello.\n", html),
                reply_to="games+token@games.test",
                in_reply_to="<earlier@players.test>",
                references=[f"<{letter * 70}@games.test>" for letter in "ab"],
                headers={"X-PBEM-Kind": "update", "List-Unsubscribe": "<mailto:games@games.test>"},
                attachments=[Attachment(n, "application/json", c.encode()) for n, c in files],
            )
        )

    raw = written("Zoë", "<p>From Zoë</p>")
    assert reworded(raw, lambda text: text.replace("Ann", "X")) == raw
    changed = reworded(raw, lambda text: text.replace("Zoë", "X"))
    assert sorted(changed.splitlines()) == sorted(written("X", None).splitlines())


@pytest.mark.sqlite
def test_the_live_files_lose_it_by_the_next_pruning(office):
    _, gone = office.party(names=("Ann", "Zebedee"))
    gone.reply("SAY " + "Zebedee was here. " * 50)
    gone.command("FORGET ME")
    office.prune()
    file = Path(office.database.url.database)
    assert (
        b"zebedee"
        not in b"".join(p.read_bytes() for p in file.parent.glob(f"{file.name}*")).lower()
    )
