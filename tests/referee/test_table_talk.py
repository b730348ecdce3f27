"""Talk before the start and after the result."""

import pytest
from sqlmodel import select, update

from pbem.durations import DAY, HOUR
from pbem.referee.upkeep.prune import prune_in_batches
from pbem.store.models import OutboxItem, StoredEvent
from tests.support.office import SIGNED
from tests.support.players import Party


def lobby(office, game="plots", options=""):
    """Ann and Bo are seated, and Cy has yet to answer."""
    ann, bo, cy = party = Party(map(office.player, ("Ann", "Bo", "Cy")))
    ann.write(f"NEW {game} WITH {bo.address}, {cy.address} {options}", **SIGNED)
    bo.reply("JOIN")
    return party


def finished(office, game="plots", count=3, **names):
    party = office.party(game, count, **names)
    office.admin(f"TERMINATE {party.name}")
    return party


def heard(player, words):
    return [mail for mail in player.mails if words in mail]


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_those_seated_talk_and_a_guest_hears_it_on_joining(office, game):
    ann, bo, cy = lobby(office, game)
    ann.reply("Say to everyone: loser buys the beer")
    assert "loser buys the beer" in bo.last and bo.last.headers["X-PBEM-Talk"] == "everyone"
    assert bo.reply("Mine is a stout") is None and "Mine is a stout" in ann.last
    bo.reply("TELL Ann: let us gang up")
    assert "let us gang up" in ann.last
    assert cy.reply("SAY let me in").kind == "error"
    office.advance(2 * HOUR)
    assert not heard(cy, "beer") and not heard(ann, "let me in")
    joined = cy.reply("JOIN")
    assert "beer" in joined and "stout" in joined
    assert "gang up" not in cy.reply("HISTORY")


def test_a_plain_greeting_in_the_lobby_is_offered_to_the_table(office):
    ann, bo, _ = lobby(office)
    assert bo.reply("Hi everyone, looking forward to it").is_question
    bo.reply("yes")
    assert "looking forward to it" in ann.last


def test_a_watcher_hears_none_of_it(office):
    ann, _, cy = party = lobby(office)
    (di := office.player("Di")).write(f"WATCH {party.name}", **SIGNED)
    ann.reply("SAY loser buys the beer")
    assert di.reply("SAY hello").kind == "error"
    cy.reply("JOIN")
    assert "beer" not in di.reply("HISTORY")


def test_a_hosts_note_is_offered_even_after_a_confirmation(office):
    ann, bo = office.player("Ann"), office.player("Bo")
    opened = ann.command(f"NEW plots WITH {bo.address} playing=no players=2\nBring snacks")
    assert "body=SAY%20Bring%20snacks" in opened.html and not heard(bo, "snacks")
    ann.reply("SAY Bring snacks")
    assert not heard(bo, "snacks") and "Bring snacks" in bo.reply("JOIN")


def test_lobby_talk_cannot_be_answered_across_the_border(office):
    ann, bo, cy = lobby(office, "messenger")
    ann.reply("SAY good luck")
    talk, question = bo.last, bo.reply("My card is at https://example.org/red")
    assert question.is_question
    cy.reply("JOIN")
    assert bo.reply("I am bluffing", talk).kind == "error"
    assert bo.reply("yes", question).kind == "error"
    office.advance(2 * HOUR)
    assert not heard(ann, "bluffing") and not heard(ann, "My card")


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_a_plain_reply_to_a_result_is_offered_to_the_table(office, game):
    ann, bo, cy = finished(office, game)
    result = cy.last
    assert ann.reply("I knew it all along!").is_question and not heard(bo, "all along")
    ann.reply("yes")
    assert "I knew it all along!" in bo.last and "I knew it all along!" in cy.last
    assert bo.reply("You did not") is None and "You did not" in ann.last
    cy.reply("Tell Bo: we were robbed", result)
    assert "we were robbed" in bo.last and not heard(ann, "robbed")


def test_a_seat_in_two_words_is_not_taken_for_a_shorter_one(office):
    party = finished(office, "messenger", 4)
    writer, reader = party.at("pottsylvanian"), party.at("freedonian-translator")
    assert writer.reply("TELL freedonian translator: well garbled").is_question
    writer.reply("yes")
    assert [player for player in party.others(writer) if heard(player, "garbled")] == [reader]


def test_talk_does_not_push_out_a_result_that_the_relay_has_put_off(office):
    ann, bo = party = office.party("plots", 2)
    office.referee.administer(f"ADMIN TERMINATE {party.name}")
    with office.database.transaction() as session:
        theirs = update(OutboxItem).where(OutboxItem.recipient == bo.address)
        session.exec(theirs.values(refused=office.now + HOUR, not_before=office.now + DAY))
    office.advance(2 * HOUR)
    ann.reply("SAY well played")
    office.advance(DAY)
    assert [mail.kind for mail in heard(bo, "well played")] == ["result"]


def test_talk_ends_with_the_tokens(office):
    ann, bo, _ = party = finished(office)
    office.advance(31 * DAY)
    ann.command(f"STATUS {party.name}")
    assert ann.reply("SAY remember me?").kind == "error"
    assert not heard(bo, "remember")


def test_words_wait_while_two_share_a_game_of_messenger(office):
    ann, bo, cy = finished(office)
    result, border = ann.last, office.party("messenger", 2)
    assert ann.reply("SAY my card is red", result).kind == "update"
    assert "my card is red" in cy.last
    assert ann.reply("TELL Bo: and patriotic", result)
    ann.write(f"STATUS {border.name}\nRESIGN", **SIGNED)
    office.advance(2 * HOUR)
    assert "my card" not in bo.write(f"STATUS {result.table}\nHISTORY", **SIGNED)
    assert not heard(bo, "my card is red") and not heard(bo, "and patriotic")
    office.admin(f"TERMINATE {border.name}")
    office.advance(2 * HOUR)
    assert len(heard(bo, "my card is red")) == len(heard(bo, "and patriotic")) == 1
    assert len(heard(cy, "my card is red")) == 1


def test_words_wait_for_a_game_that_outlasts_their_own_table(office):
    ann, bo, _ = finished(office)
    result = ann.last
    office.party("messenger", 2, "deadline=off name=border")
    ann.reply("TELL Bo: well played", result)

    def talk_left_after_a_month():
        office.advance(31 * DAY)
        list(prune_in_batches(office.database, office.site))
        with office.database.reading() as session:
            return session.exec(select(StoredEvent).where(StoredEvent.speaker_id > 0)).all()

    assert talk_left_after_a_month()
    office.admin("TERMINATE border")
    office.advance(2 * HOUR)
    assert heard(bo, "well played") and not talk_left_after_a_month()


def test_the_reason_for_a_report_waits_for_a_moderator_across_a_border(office):
    ann, _, _ = finished(office)
    result, border = ann.last, office.party("messenger", 2, "name=border", names=("Ann", "Mod"))
    ann.reply("REPORT Bo my card is red", result)
    assert heard(border[1], "Ann (") and not heard(border[1], "my card is red")
    office.referee.administer("ADMIN TERMINATE border")
    office.run()
    assert heard(border[1], "my card is red")


def test_words_that_waited_are_dropped_if_their_writer_is_banned(office):
    _, bo, cy = lobby(office)
    bo.reply("SAY something vile")
    office.admin(f"BAN {bo.address}")
    assert "vile" not in cy.reply("JOIN")


def test_someone_who_was_replaced_takes_no_part(office):
    ann, bo, cy = party = office.party("plots", 3)
    office.admin(f"REPLACE {party.name} Cy bot")
    office.admin(f"TERMINATE {party.name}")
    assert cy.last.kind == "result" and cy.reply("SAY I was robbed").kind == "error"
    ann.reply("SAY good riddance")
    assert heard(bo, "riddance") and not heard(cy, "riddance") and not heard(bo, "robbed")


@pytest.mark.parametrize("scene", [lobby, finished])
def test_mute_and_report_apply(office, scene):
    ann, bo, _ = scene(office)
    bo.reply("SAY something vile")
    ann.reply("REPORT Bo he is rude")
    assert "something vile" in office.player("Mod").last
    ann.reply("Mute Bo")
    bo.reply("SAY more of the same")
    office.advance(2 * HOUR)
    assert not heard(ann, "more of the same")


def test_one_who_spoke_and_left_can_be_reported_by_the_link(office):
    ann, bo, _ = lobby(office)
    bo.reply("SAY something vile")
    talk = ann.last
    bo.reply("LEAVE")
    assert "body=REPORT%20%232" in talk.html
    ann.reply("REPORT #2", talk)
    assert "something vile" in office.player("Mod").last
    assert ann.reply("REPORT #9", talk).kind == "error"
