"""What mail calls people, and how many words it spends."""

import random
import re
from collections import Counter

import pytest

from pbem.kit.page import Buttons, Changes, Quote, Text
from pbem.referee.tables.names import SeatNamer
from tests.support.buttons import commands_on
from tests.support.gallery import eager, haggler
from tests.support.luck import seeded_luck
from tests.support.sizes import size

COLOURS = r"(?i)\b(?:yellow|blue|red|green|purple|orange)\b"
TURN, PART_OF_A_SHEET, SHORT, INVITATION, SHORT_GAME = 200, 120, 80, 160, 3000


def words_in(mail, left_out=r"\|"):
    """Apart from what players wrote, and from the lines that begin with `left_out`."""
    ours = re.sub(rf"(?m)^(\||{left_out}).*", "", mail.text)
    return sum(any(map(str.isalnum, word)) for word in ours.split())


def has_the_board(mail):
    return "Lost? Reply HELP" in mail


def budget_of(mail):
    if mail.kind == "invitation":
        return INVITATION
    if has_the_board(mail):
        return TURN
    return PART_OF_A_SHEET if "Sealed so far" in mail else SHORT


def fumbling(party, choose):
    """Before each move come a refusal, a question and some talk."""

    def choose_after_mistakes(state):
        mover = party.mover
        turn = mover.last
        assert mover.reply("REDEEM 99", turn).kind == "error"
        mover.reply("Maybe pass, I am not sure", turn)
        mover.reply("SAY Hello", turn)
        return choose(state)

    return choose_after_mistakes


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(size(2, 30)))
@pytest.mark.parametrize("pace", ["turns", "together"])
def test_every_mail_of_a_game_for_four_keeps_its_budget(office, pace, seed):
    with seeded_luck(seed):
        party = office.party("plots", 4, f"pace={pace} cards=5")
    seen = len(party[0].mails)
    party.play_out(fumbling(party, eager(random.Random(seed))))
    mails = [*party[0].mails[seen:-1], *(mail for guest in party[1:] for mail in guest.mails[:-1])]
    assert not [(words_in(mail), mail) for mail in mails if words_in(mail) > budget_of(mail)]
    kinds = Counter(map(budget_of, mails))
    assert kinds[TURN] > 20 and kinds[SHORT] > 60 and kinds[INVITATION] == 3
    for mail in mails:
        assert has_the_board(mail) or not re.search(r"(?m)^Deal \d+, \d+ high", mail.text)
        assert max(Counter(re.findall(COLOURS, mail.text)).values(), default=0) <= 1, mail
    assert len({mail.text.splitlines()[-1] for mail in mails}) == len(mails)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(size(1, 30)))
def test_a_short_game_by_taps_is_short_to_read(office, seed):
    party = office.party("plots", 4, "pace=together cards=5")
    party.play_out(eager(random.Random(seed)))
    assert max(sum(map(words_in, player.mails)) for player in party) <= SHORT_GAME


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_a_lobby_says_its_terms_once_and_keeps_its_budgets(office, game):
    ann, bo, cy, di = people = [office.player(name) for name in ("Ann", "Bo", "Cy", "Di")]
    assert ann.write(f"Start a game of {game}", Cc=f"{bo.address}, {cy.address}").is_question
    opened = ann.reply("yes")
    bo.reply("Count me in")
    for command in (f"INVITE {di.address}", "SET deadline=1d", "SAY Hello", "NUDGE"):
        assert ann.reply(command).kind != "error"
    assert di.reply("No thanks") and "declined" in ann.last and "It takes" not in ann.last
    assert "It takes" in opened and words_in(opened) <= INVITATION
    mails = [mail for person in people for mail in person.mails if mail is not opened]
    assert not [(words_in(mail), mail) for mail in mails if words_in(mail) > budget_of(mail)]


@pytest.mark.parametrize("options", ["", "style=intrigue"])
def test_the_short_mails_of_messenger_keep_their_budgets(office, options):
    party = office.party("messenger", 4, f"languages=mild {options}")
    party.mover.reply("FORWARD")
    party.play_out(haggler(1, "Our price is fair."))
    mails = [m for guest in party[1:] for m in guest.mails[:-1] if not has_the_board(m)]
    assert not [(words_in(mail), mail) for mail in mails if words_in(mail) > budget_of(mail)]
    assert len(mails) > 6


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(size(2, 30)))
@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_turn_of_intrigue_keeps_its_budget_apart_from_how_round_1_ended(office, players, seed):
    with seeded_luck(seed):
        party = office.party("messenger", players, "languages=mild style=intrigue")
        party.play_out(haggler(3))
    turns = [mail for player in party for mail in player.mails if mail.kind == "turn"]
    receipts = "The attachment|You have a seat|You chose to accept"
    left_out = rf"{receipts}|\w+ accepted a price"
    assert not [(count, mail) for mail in turns if (count := words_in(mail, left_out)) > TURN]
    assert len(turns) >= 8


def test_the_dice_are_called_bribes_from_the_first_turn(office):
    party = office.party("messenger", 2, "languages=none")
    assert "RED <bribe> GREEN <bribe>" in party.mover.last.text
    party.mover.reply("OFFER 3 RED 1 GREEN 2 Hello.")
    assert "Freedonia's red bribe: 1\nPottsylvania's green bribe: 2" in party.mover.last.text


def test_a_pass_that_closes_a_round_is_told_once(office):
    party = office.party("plots", 3, "pace=together")
    party[0].reply(f"DEAL {party[1].seat} COOPERATE")
    party[1].reply("PASS")
    closing = party[2].reply("PASS")
    assert "You chose to pass." in closing and "passed" not in closing.text
    assert re.search(r"(?i)you\b.* passed", party[2].reply("HISTORY").text)


@pytest.mark.slow
@pytest.mark.parametrize("pace", ["turns", "together"])
def test_the_example_in_a_turn_is_played_as_it_stands(office, pace):
    party, rng, tried = office.party("plots", 3, f"pace={pace} cards=4"), random.Random(4), set()
    while mover := party.mover:
        turn = mover.reply("STATUS")
        assert set(mover.state["choices"]) <= set(commands_on(turn))
        is_copied = rng.random() < 0.5
        example = re.search("Or just reply: “(.*)”", turn.text)[1]
        answer = mover.reply(example if is_copied else eager(rng)(mover.state))
        assert answer.played, answer
        tried |= {command.split()[0] for command in answer.played if is_copied}
    assert tried >= {"ACCEPT", "RIDE"}


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("{me} offers {bo} a deal.", "You offer Bo a deal."),
        ("{bo} offers {me} cards.", "Bo offers you cards."),
        ("{me} has passed, and {me} tries again.", "You have passed, and you try again."),
        ("We wait for {me}, who is away.", "We wait for you, who are away."),
        ("{bo} and {me} made it.", "You and Bo made it."),
        ("{bo} rode {bo}'s side.", "Bo rode their own side."),
        ("The order is {bo} and {me}.", "The order is Bo and you."),
        ("An offer to {bo} and {bo}'s raise.", "An offer to Bo and Bo's raise."),
        ("{me} rode {me}'s side.", "You rode your own side."),
        ("Send RIDE 2 {bo} or TELL {bo} hello.", "Send RIDE 2 {bo} or TELL {bo} hello."),
    ],
)
def test_a_seat_becomes_a_name_or_you(office, written, read):
    ann, bo = office.party()
    with office.referee.transaction() as tx:
        table = tx.table_named(ann.last.table)
        namer = SeatNamer(table, table.seat_holder(ann.seat))
        (block,) = namer.blocks([Text(written.format(me=ann.seat, bo=bo.seat))])
    assert block.text == read.format(bo=bo.seat)


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (("Sam Doe", "Sam Roe"), ("Sam D", "Sam R")),
        (("Sam Doe", "Sam Dye"), ("Sam Doe", "Sam Dye")),
        (("Sam", "Sam Roe"), ("Sam", "Sam R")),
        (("Dr. Who", "Cy Young"), ("Dr. Who", "Cy")),
    ],
)
def test_two_alike_are_told_apart(office, names, shown):
    ann, *others = office.party(count=3)
    for player, name in zip(others, names, strict=True):
        player.reply(f"SET NAME {name}")
    status = ann.reply("STATUS")
    assert all(f"\n{name} ({p.seat}): 0" in status for name, p in zip(shown, others, strict=True))


def test_a_deed_stays_with_whoever_did_it(office):
    party = office.party("plots", 3, "cards=2 name=friday")
    cheat = party.mover
    victim, third = party.others(cheat)
    cheat.reply(f"DEAL {victim.seat} DISSENT")
    victim.reply("ACCEPT COOPERATE")
    heir = office.player("Eve")
    office.admin(f"REPLACE friday {cheat.seat} {heir.address}")
    heir.reply("SET JSON on")
    party[party.index(cheat)] = heir
    party.play_out(lambda s: next(c for c in ("ACCEPT", "REDEEM 1", "PASS") if c in s["choices"]))
    result = third.last
    assert f"{cheat.name} cheated {victim.name} out of 1 point" in result
    assert f"The snake\n  {cheat.name} tried" in result and "Eve took 1" in result
    assert f"{cheat.name} and {victim.name} made deal 1" in third.reply("HISTORY")


def test_a_seat_is_named_in_any_block_but_never_in_a_players_own_words(office):
    office.party(names=("Ann", "Bo"))
    with office.referee.transaction() as tx:
        reader, other = (table := tx.table(1)).seated
        words = f"Ask {other.seat}"
        blocks = [Buttons(words), Quote(words, words), Changes(words, [("kept", words)])]
        assert SeatNamer(table, reader).blocks(blocks) == [
            Buttons("Ask Bo"),
            Quote("Ask Bo", words),
            Changes("Ask Bo", [("kept", words)]),
        ]
