"""Codes, sessions, and what ends them."""

import pytest
from sqlmodel import select

from pbem.cli.restore import restore
from pbem.config import check_settings
from pbem.durations import DAY, HOUR, MINUTE
from pbem.store.budget import Priority
from pbem.store.models import Browser, Member, OutboxItem, Person
from pbem.wiring.backup import write_backup
from pbem.wiring.database import existing_database
from tests.support.web import URL, Surfer, code_in, signed_in

ANN = "ann@players.test"


def is_in(surfer):
    return bool(surfer.get("/").all("#settings"))


def rows(office, column):
    with office.database.reading() as session:
        return session.exec(select(column)).all()


def test_a_code_leads_to_where_the_person_was_going(office):
    party, surfer = office.party(), Surfer(office)
    form = surfer.ask_for_a_code("  Ann@Players.test ", f"/t/{party.name}")
    code = code_in(party[0].last)
    page = form.send("code", code=f" {code[:4]} {code[4:]}")
    assert page.all("#board") and party.name in page
    assert code not in repr(rows(office, Browser))
    assert surfer.cookies["__Host-pbem"] not in repr(rows(office, Browser))


def test_the_cookie_is_out_of_reach_of_scripts_and_other_sites(office):
    surfer = Surfer(office)
    surfer.ask_for_a_code(ANN)
    body = f"code={code_in(office.mailbox(ANN)[-1])}&next=//elsewhere.test".encode()
    answer = surfer.request("POST", "/sign-in/code", body)
    flags = {flag.strip() for flag in answer.headers["set-cookie"].lower().split(";")}
    assert flags >= {"httponly", "secure", "samesite=lax", f"max-age={90 * DAY:.0f}"}
    assert answer.headers["location"] == "/"


@pytest.mark.parametrize("flaw", ["another browser", "used", "lapsed", "five tries"])
def test_a_code_fails(office, flaw):
    surfer = Surfer(office)
    form = surfer.ask_for_a_code(ANN)
    code, asking = code_in(office.mailbox(ANN)[-1]), dict(surfer.cookies)
    if flaw == "another browser":
        form = (surfer := Surfer(office)).ask_for_a_code(ANN)
    elif flaw == "used":
        form.send("code", code=code)
        surfer.cookies = asking
    elif flaw == "lapsed":
        office.advance(15 * MINUTE)
    else:
        for _ in range(5):
            form.send("code", code="1")
    assert form.send("code", code=code).status == 422 and not is_in(surfer)


def test_the_fifth_try_may_be_right_and_asking_is_no_session(office):
    surfer = Surfer(office)
    form = surfer.ask_for_a_code(ANN)
    for _ in range(4):
        form.send("code", code="٣")
    thief = Surfer(office)
    thief.cookies["__Host-pbem"] = surfer.cookies["__Host-pbem-asking"]
    assert not is_in(thief)
    form.send("code", code=code_in(office.mailbox(ANN)[-1]))
    assert is_in(surfer)


def test_the_page_is_the_same_whoever_has_the_address(office):
    office.party()
    office.admin("BAN cy@players.test")
    office.player("Di").command("UNSUBSCRIBE")
    before, pages = office.sent, set()
    for name in ("ann", "cy", "di", "zoe"):
        page = Surfer(office).ask_for_a_code(f"{name}@players.test")
        pages.add(page.text.replace(f"{name}@", "").partition("SIGN IN")[0])
    assert len(pages) == 1 and office.sent == before + 2
    assert rows(office, OutboxItem.priority)[-2:] == [Priority.ANSWER, Priority.STRANGER]


def test_a_code_never_goes_to_a_second_address(office):
    ann = office.party()[0]
    with office.database.transaction() as session:
        session.exec(select(Person).where(Person.address == ANN)).one().aliases = ["a@work.test"]
    form = Surfer(office).ask_for_a_code("a@work.test")
    assert not office.mailbox("a@work.test")
    assert ANN in form.send("code", code=code_in(ann.last))


def test_the_form_can_neither_flood_a_mailbox_nor_keep_its_owner_out(open_office):
    office = open_office(web_url=URL, rate_limits=True)
    ann = office.party()[0]
    table_mail, before = ann.last, len(ann.mails)
    for number in range(9):
        Surfer(office, f"203.0.113.{number}").ask_for_a_code(ANN)
    assert len(ann.mails) == before + 6
    surfer = Surfer(office)
    form = surfer.ask_for_a_code(ANN)
    command = form.all("main a[href^=mailto]")[0].text().partition("us ")[2]
    assert office.player("Bo").reply(command).kind == "error"
    form.send("code", code=code_in(ann.reply(command, table_mail)))
    assert is_in(surfer)


@pytest.mark.slow
def test_one_client_and_all_strangers_have_their_limits(open_office):
    office = open_office(web_url=URL, rate_limits=True)
    ann, before = office.party()[0], office.sent
    for network in range(3):
        surfers = (Surfer(office, f"2001:db8:{network}::{number}") for number in range(31))
        pages = [s.ask_for_a_code(f"{network}.{at}@players.test") for at, s in enumerate(surfers)]
        assert [page.status for page in pages[-2:]] == [200, 429]
    assert office.sent == before + 60
    assert is_in(signed_in(ann))
    office.advance(HOUR)
    assert is_in(signed_in(office.player("Zoe")))


@pytest.mark.parametrize("address", ["", "ann", "a@b.test\nBcc: c@d.test", "games@games.test"])
def test_a_bad_address_is_told_and_kept(office, address):
    page = Surfer(office).ask_for_a_code(address)
    assert page.status == 422 and page.fields("sign-in")["address"] == address
    assert not office.sent


def test_signing_out_ends_one_session(office):
    ann = office.party()[0]
    phone, desk = signed_in(ann), signed_in(ann)
    cookies = dict(phone.cookies)
    phone.get("/").send("out")
    phone.cookies = cookies
    assert not is_in(phone) and is_in(desk)


@pytest.mark.parametrize("end", ["SIGN OUT", "FORGET ME", "a ban", "time"])
def test_all_sessions_and_codes_end(office, end):
    ann, bo = office.party()
    surfers, other = [signed_in(ann), signed_in(ann)], signed_in(bo)
    Surfer(office).ask_for_a_code(ANN)
    if end == "a ban":
        office.admin(f"BAN {ANN}")
        office.admin(f"UNBAN {ANN}")
    elif end == "time":
        office.now += 90 * DAY + 1
    else:
        ann.command(end)
    assert not any(map(is_in, surfers)) and is_in(other) == (end != "time")
    office.prune()
    assert len(rows(office, Browser)) == (end != "time")


def test_a_stranger_who_never_came_is_pruned(office):
    Surfer(office).ask_for_a_code(ANN)
    office.now += 31 * DAY
    office.prune()
    assert not rows(office, Person)


@pytest.mark.sqlite
def test_sessions_codes_and_replays_die_with_a_restore(office, tmp_path):
    office.party()
    with office.database.transaction() as session:
        session.exec(select(Member)).first().replay_key = "shared"
    signed_in(office.player("Ann"))
    Surfer(office).ask_for_a_code("bo@players.test")
    settings = check_settings({"address": "games@games.test", "data_dir": tmp_path / "site"})
    write_backup(settings, office.database, tmp_path / "backup.zip")
    restore(settings, tmp_path / "backup.zip")
    with existing_database(settings) as database, database.reading() as session:
        assert len(session.exec(select(Person)).all()) == len(rows(office, Browser)) == 2
        assert not session.exec(select(Browser)).all()
        assert session.exec(select(Member.replay_key)).all() == [None, None]
