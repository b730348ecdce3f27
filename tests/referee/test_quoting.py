"""Our own mail, sent back in the style of every mail program, does nothing."""

import shutil
from itertools import cycle

import pytest
from sqlmodel import func, select

from pbem.durations import DAY
from pbem.kit import Refusal
from pbem.mail.parse.fresh_text import fresh_lines
from pbem.referee.commands.catalogue import catalogue
from pbem.referee.tickets import find_ticket, unpack_sent_text
from pbem.store.models import LogEntry, StoredEvent
from tests.support.office import Office
from tests.support.replies import STYLES
from tests.support.sizes import sample, size
from tests.support.snapshots import set_up_once
from tests.support.turn_mail import read


def gather(office):
    """One mail of each kind, by name, with its reader. Every decision in them is still open."""
    mails = {}
    ann, bo = office.player("Ann"), office.player("Bo")
    mails["confirm"] = ann, ann.write("NEW plots\nSET JSON on")
    mails["help"] = ann, ann.write("HELP")
    mails["help for moderators"] = ann, ann.write("HELP admin")
    mails["rules of plots"] = ann, ann.write("RULES plots")
    mails["rules of messenger"] = ann, ann.write("RULES messenger")
    mails["lobby"] = ann, ann.command(f"NEW messenger WITH {bo.address} players=3")
    mails["invitation"] = bo, bo.last
    mails["list"] = bo, bo.write("LIST")

    party = office.party("plots", 3, "deadline=1d", names=("Cy", "Di", "Ed"))
    first, second, _ = (party.at(seat) for seat in party[0].state["view"]["order"])
    first.reply(f"DEAL {second.seat} DISSENT")
    second.reply("ACCEPT DISSENT")
    mails["update"] = first, first.reply("SAY ok\nAnd so I say: PASS or REDEEM 1\nNEXT PASS")
    mails["turn"] = second, second.reply("STATUS")
    mails["receipt"] = first, first.reply("SAY I mean it")
    mails["error"] = second, second.reply("REDEEM 9")
    mails["question"] = second, second.reply("Deal, cheating")
    mails["welcome"] = ann, office.player("Ann").write("INTRO")
    office.advance(0.8 * DAY)
    mails["reminder"] = second, second.last

    party = office.party("plots", 2, names=("Flo", "Gus"))
    party.mover.reply(f"DEAL {party.others(party.mover)[0].seat} COOPERATE")
    mails["proposal"] = party.mover, party.mover.last

    party = office.party("plots", 2, names=("Hal", "Ida"))
    party.play_out(lambda state: "PASS")
    mails["result"] = party[0], party[0].last

    party = office.party("messenger", 2, "languages=none", names=("Jo", "Kit"))
    party.mover.reply("OFFER 3 Accept\nEND")
    mails["offer"] = party.mover, party.mover.last

    party = office.party("messenger", 4, "languages=none", names=("Lu", "Max", "Ned", "Oz"))
    party.mover.reply("OFFER 3 We will pay three dollars for each load of your fine wood. Agreed?")
    mails["draft"] = party.mover, party.mover.last
    return mails


@pytest.fixture(scope="module")
def scene(empty_database, tmp_path_factory):
    office = Office(f"sqlite:///{shutil.copy(empty_database, tmp_path_factory.mktemp('quoting'))}")
    return office, gather(office)


def happenings(office):
    with office.database.reading() as session:
        return [
            session.exec(select(func.count()).select_from(t)).one() for t in (LogEntry, StoredEvent)
        ]


def test_no_line_that_we_print_is_a_command(scene):
    office, mails = scene
    games = [None, *office.site.games.values()]
    grammars = [catalogue(office.site, game, started=bool(game)).grammar for game in games]
    for line in {line for _, mail in mails.values() for line in mail.text.splitlines()}:
        for grammar in grammars:
            try:
                assert grammar.read(line) is None, line
            except Refusal:
                continue


@pytest.mark.parametrize("style", STYLES)
def test_a_quote_plays_nothing(scene, style):
    office, mails = scene
    before = happenings(office)
    stride = size(9, 1)  # between them, the styles still quote every kind of mail
    for name, (reader, mail) in [*mails.items()][[*STYLES].index(style) % stride :: stride]:
        answer = reader.send(STYLES[style](mail.message, "Hmm", reader.address))
        assert answer.kind == "error" and "I found no " in answer, (name, answer)
    assert happenings(office) == before


def test_no_part_of_our_own_mail_is_taken_for_the_writers(scene):
    office, mails = scene
    styles, stride = sorted(STYLES.keys() - {"iphone-with-photo"}), size(3, 1)
    for number, (name, (reader, mail)) in enumerate(mails.items()):
        with office.database.reading() as session:
            ticket = find_ticket(session, [mail.id.strip("<>").partition("@")[0]])
        for style in styles[number % stride :: stride]:
            reply = read(STYLES[style](mail.message, "Hmm", reader.address))
            lines = fresh_lines(reply, *unpack_sent_text(ticket.memory))
            assert [line for line in lines if line.text] == [("Hmm", "typed")], (name, style)


@pytest.mark.parametrize("style", STYLES)
def test_talk_above_a_quote_relays_only_itself(scene, style):
    office, mails = scene
    stride = size(3, 1)
    for name in ("turn", "proposal", "draft")[[*STYLES].index(style) % stride :: stride]:
        reader, mail = mails[name]
        typed = "ASIDE" if name == "draft" else "SAY"
        moves, events = happenings(office)
        answer = reader.send(
            STYLES[style](mail.message, f"{typed} good day to you", reader.address)
        )
        assert answer.kind == "turn", answer
        with office.database.reading() as session:
            newest = select(StoredEvent).where(StoredEvent.speaker_id.is_not(None))
            said = {text for event in session.exec(newest) for _, text in event.quotes}
        assert happenings(office)[0] == moves and happenings(office)[1] > events
        assert {text for text in said if "good day" in text} == {"good day to you"}


@set_up_once
def whispering(office):
    party = office.party(count=3)
    ann, bo = party.mover, party.others(party.mover)[0]
    bo.reply(f"TELL {ann.seat} ok")
    return ann, bo


@pytest.mark.parametrize("style", STYLES)
def test_a_plain_reply_to_talk_relays_none_of_the_exchange(office, style):
    ann, bo = whispering(office)
    lines = ["Why?", "Because the others are up to something.\nI saw it.", "ok", "Fine by me", "Ok"]
    for words, (speaker, hearer) in zip(lines[: size(2, 5)], cycle([(ann, bo), (bo, ann)])):
        reply = STYLES[style](speaker.last.message, words, speaker.address)
        answer = speaker.send(reply)
        assert "(a picture)" in answer if "photo" in style else answer is None
        with office.database.reading() as session:
            newest = session.exec(select(StoredEvent).order_by(StoredEvent.number.desc())).first()
        assert newest.quotes[0][1].split() == words.split()
        assert hearer.last.headers["X-PBEM-Talk"]


@pytest.mark.parametrize("style", sorted({*sample(STYLES, 5), "bare-html"}))
def test_a_copied_command_or_draft_is_meant(office, style):
    party = office.party("messenger", 3, "languages=none")
    words = "We will pay three dollars for each load of your fine wood. That is our last word."
    edited = words.replace("three", "six")
    for typed in (f"OFFER 3 {words}", f"EDIT {edited}", "ACCEPT"):
        mover = party.mover
        answer = mover.send(STYLES[style](mover.last.message, typed, mover.address))
        assert answer.played, answer
    assert " ".join(mover.state["view"]["heard"].split()) == edited


def test_an_answer_below_an_unmarked_quote(office):
    mover = office.party().mover
    turn = mover.last
    block = f"From: pbem <{turn.reply_to}>\nSent: Monday, January 4, 2027 9:00 AM\nSubject: Plots"
    thread = {"To": turn.reply_to, "In-Reply-To": turn.id}
    assert "no command" in mover.write(f"{block}\n\nPASS\n\n{turn.text}", "Re: Plots", **thread)
    assert mover.write(f"{block}\n\n{turn.text}\nPASS", "Re: Plots", **thread).played


def test_the_last_guard_withholds_tokens_and_secrets(office):
    party = office.party("messenger", 2, "languages=none")
    mover = party.mover
    turn = mover.last
    card = turn.text.partition("Your secret card")[2].splitlines()[1].strip()
    token = turn.reply_to.partition("+")[2].partition("@")[0]
    for leak in (
        f"See {card}",
        f"Write to {turn.reply_to.upper()}",
        f"x%2B{token[:9]}\n{token[9:]}",
    ):
        error = mover.reply(f"OFFER 3 {leak}", turn)
        assert error.kind == "error" and "It was not sent" in error, error
