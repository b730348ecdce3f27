"""Messenger by mail: what the other side must not learn, and each table's share of the desk."""

import re

import pytest

from pbem.durations import DAY, HOUR
from pbem.store import translations
from tests.support.snapshots import set_up_once


def test_nobody_learns_that_a_quiet_translator_changed_nothing(office):
    party = office.party("messenger", 3, "languages=none deadline=1d grace=1h")
    (translator,) = [player for player in party if player.seat.endswith("translator")]
    for _ in range(2):
        party.mover.reply("OFFER 3 A fair price")
        office.advance(DAY + 2 * HOUR)
    assert "A bot stands in" in translator.last
    assert "gives the seat back" in translator.reply("STATUS")
    for negotiator in party.others(translator):
        history = negotiator.reply("HISTORY")
        assert "passed the message on" in history
        assert "stands in" not in history and "seat back" not in history


def test_a_tables_many_asides_leave_room_for_anothers_offer(office):
    chatty = office.party("messenger", 4, "languages=mild")
    other = office.party("messenger", 2, "languages=mild", names=("Ed", "Flo"))
    office.translating = False
    chatty.at("freedonian-translator").reply("\n".join(f"ASIDE Line {n}" for n in range(10)))
    other.mover.reply("OFFER 3 A fair price")
    with office.database.reading() as session:
        batch = translations.due(session, office.database.locks, office.now, 4)
    assert [job.text for job in batch] == ["Line 0", "A fair price"]


def test_a_guess_below_an_acceptance_still_counts(office):
    party = office.party("messenger", 2, "languages=none style=intrigue rounds=1")
    party.mover.reply("OFFER 3 Guess what I would like")
    wanted = party.others(party.mover)[0].state["view"]["favour"]
    guesser = party.mover
    number = guesser.state["view"]["candidates"].index(wanted) + 1
    assert guesser.reply(f"ACCEPT\nGRANT {number}").kind == "result"
    assert guesser.state["view"]["points"][guesser.seat]["guess"] != "0"


def test_the_host_is_offered_intrigue_with_one_tap(office):
    host = office.player("Ann")
    assert "SET style=intrigue" in host.command("NEW messenger WITH bo@players.test")
    changed = host.reply("SET style=intrigue")
    assert "secret favour" in changed and "(recommended)" not in changed
    assert "style=intrigue" in office.player("Cy").command("NEW messenger bots=1")


@set_up_once
def guessing(office):
    """The one who is to answer an offer, and the other."""
    party = office.party("messenger", 2, "languages=none style=intrigue rounds=1")
    (first := party.mover).reply("OFFER 3 Guess what I would like")
    return party.mover, first


@pytest.mark.parametrize(
    "words",
    [
        "I accept and guess {}",
        "I accept and grant {}",
        "Grant {} and accept",
        "Accept, number {}",
        "ACCEPT\nNo. {}",
        "ACCEPT\nfavour {}",
    ],
)
def test_what_may_be_a_guess_counts_before_the_talks_end(office, words):
    guesser, other = guessing(office)
    number = guesser.state["view"]["candidates"].index(other.state["view"]["favour"]) + 1
    answer = guesser.reply(words.format(number))
    assert (guesser.reply("1") if answer.is_question else answer).kind == "result"
    assert guesser.state["view"]["points"][guesser.seat]["guess"] != "0"


@pytest.mark.parametrize(
    "typed",
    [
        "OFFER 4 Fine wood GRANT 3",
        "OFFER 4 GRANT 3\nFine wood",
        "OFFER 4, grant 3. Fine wood",
    ],
)
def test_a_guess_in_an_offer_is_not_sent_across(office, typed):
    guesser, other = guessing(office)
    assert guesser.reply(typed).is_question
    guesser.reply("1")
    assert guesser.state["view"]["guess"]
    assert other.state["view"]["heard"] == "Fine wood"


@pytest.mark.parametrize("words", ["I accept", "Deal!", "yes", "I accept, you old crook"])
def test_plain_words_that_accept_with_no_guess_are_asked_for_one(office, words):
    guesser, _ = guessing(office)
    candidates = guesser.state["view"]["candidates"]
    question = guesser.reply(words)
    assert question.is_question and all(each["name"] in question for each in candidates)
    assert guesser.reply("yes").is_question
    assert guesser.reply(candidates[-1]["id"]).kind == "result"
    assert guesser.state["view"]["guess"] == candidates[-1]


@pytest.mark.parametrize("mails", [["ACCEPT"], ["GRANT 2", "I accept"], ["I accept", "7"]], ids=str)
def test_an_acceptance_that_is_exact_or_follows_a_guess_is_not(office, mails):
    guesser, _ = guessing(office)
    assert [guesser.reply(words) for words in mails][-1].kind == "result"


@pytest.mark.parametrize("options", ["max_offers=2", "max_offers=1 style=intrigue rounds=1"])
def test_each_example_is_played_at_once(office, options):
    party = office.party("messenger", 3, f"languages=none {options}")
    while not party.over:
        (example,) = re.findall("“(.*)”", " ".join(party.mover.last.text.split()))
        assert party.mover.reply(example).kind != "error"


def test_a_reply_to_the_refusal_of_an_aside_is_offered_as_that_aside(office):
    party = office.party("messenger", 4, "languages=none style=intrigue")
    writer, reader = party.at("freedonian-translator"), party.at("pottsylvanian-translator")
    forbidden = writer.state["view"]["own_favour"]["forbidden"][0]
    assert writer.reply(f"ASIDE Think of {forbidden}").kind == "error"
    assert writer.reply("Think of something better").is_question
    writer.reply("yes")
    assert "Think of something better" in reader.reply("HISTORY")


def test_after_a_takeover_and_a_swap_each_role_has_its_holders_name(office):
    party = office.party("messenger", 4, "languages=none rounds=2")
    accuser = party.at("freedonian")
    accuser.reply("ACCUSE pottsylvanian")
    fell = accuser.state["view"]["removed"][0]
    heir = party.at(f"{fell}-translator")
    before, after = ("buyer", "seller")[:: 1 if fell == "freedonian" else -1]
    assert re.search(rf"{heir.name} \(.*\): 0, {before}\n", party.at(fell).reply("STATUS").text)
    party.mover.reply("OFFER 3 Hello")
    while party.mover.state["view"]["draft"]:
        party.mover.reply("FORWARD")
    party.mover.reply("ACCEPT")
    scores = party.at(fell).reply("STATUS").text
    assert re.search(rf"You .*: 0, {after}\n{heir.name} .*: \S+, {after}'s translator", scores)


def test_rules_gives_those_of_the_table(office):
    guesser, _ = guessing(office)
    assert "auditor seizes" in guesser.reply("RULES")
    assert "auditor seizes" not in office.player("Cy").command("RULES messenger")


def test_a_guess_before_an_offer_is_kept(office):
    guesser, other = guessing(office)
    guesser.reply("Grant 3. No deal. I offer 4. Fine wood")
    guesser.reply("1")
    assert guesser.state["view"]["guess"]
    assert other.state["view"]["heard"] == "Fine wood"


@pytest.mark.parametrize("words", ["\nFour!", "\nJust 4.", " Grant me this, old friend"])
def test_haggling_is_no_guess(office, words):
    guesser, other = guessing(office)
    guesser.reply(f"OFFER 4 It is good wood.{words}")
    assert other.state["view"]["heard"].endswith(words)


def test_a_guess_does_not_show_in_the_seal_or_in_an_undo(office):
    guesser, other = guessing(office)

    def seal():
        return re.search(r"Seal (\S+)", other.reply("STATUS").text)[1]

    before = seal()
    other.reply("GRANT 1")
    guesser.reply("GRANT 2")
    assert other.reply("UNDO").kind != "error"
    assert guesser.reply("UNDO").kind != "error"
    guesser.reply("My guess is 3")
    assert guesser.state["view"]["guess"] and seal() == before
    assert "took back" not in other.last
    guesser.reply("OFFER 4 A little more")
    assert seal() != before
