"""A day's budget that play always gets, whatever strangers and other players send."""

import re
from dataclasses import replace

import pytest
from sqlmodel import select

from pbem.durations import DAY, HOUR
from pbem.referee.upkeep import rate_limits
from pbem.store import outbox
from pbem.store.models import Member, OutboxItem, Person, add_row
from tests.support.office import SIGNED
from tests.support.sizes import size

SPAM = [
    "Cheap watches, today only! http://spam.test/watches",
    "Dear friend, can you help me move ten million dollars?",
    "Join now\nWatch video 57\nhttp://spam.test\n\nUnsubscribe",
    "Want to play? New games, and a list of the best casinos at www.spam.test",
    "Watch this\nhttp://spam.test",
    "Stop paying for insurance",
    "Hello",
]


def spam(office, count, **headers):
    sent = office.sent
    for number in range(count):
        office.player(f"Spammer{office.now}").write(SPAM[number % len(SPAM)], "Offer", **headers)
    return office.sent - sent


@pytest.fixture
def strangers_allowance(monkeypatch):
    limit = rate_limits.ALL_UNPROVED
    monkeypatch.setattr(rate_limits, "ALL_UNPROVED", replace(limit, most=size(12, limit.most)))
    return rate_limits.ALL_UNPROVED.most


@pytest.mark.parametrize("headers", [{}, SIGNED])
def test_junk_gets_few_answers_and_locks_nobody_out(open_office, strangers_allowance, headers):
    office = open_office(rate_limits=True)
    assert spam(office, strangers_allowance + size(6, 20), **headers) == 10
    answers = [mail.text for mails in office.mailboxes.values() for mail in mails]
    assert not any(word in text for text in answers for word in ("watches", "million", "casinos"))
    assert office.player("Ann").write("NEW plots bots=1").kind == "confirm"
    assert "Plots" in office.player("Bo").write("I would like to play")
    assert office.admin("QUEUE").kind == "info"


def test_a_flood_of_commands_from_strangers_does_not_lock_out_a_moderator(
    open_office, strangers_allowance
):
    office = open_office(rate_limits=True)
    for number in range(strangers_allowance + 1):
        answer = office.player(f"Stranger{number}").write("LIST")
    assert answer is None and office.admin("QUEUE").kind == "info"


def test_a_short_note_that_names_a_table_is_no_junk(office):
    answer = office.player("Ann").write("Hi there, Bob said to write. I want to join the table oak")
    assert "Take a seat at oak" in answer


def test_spam_with_a_command_that_is_refused_gets_none_of_its_words_back(office):
    advert = "HELP cheap-pills\n" + "Cheap land, call today. " * 30 + "https://spam.example"
    assert "pills" not in office.player("Spammer").write(advert)


def test_a_spammers_auto_responder_stays_within_the_allowance(open_office):
    office = open_office(rate_limits=True)
    robot = office.player("Robot")
    answer = robot.write(SPAM[0])
    while answer:
        answer = robot.reply("Thank you for your order.")
    assert len(robot.mails) == 5


@pytest.mark.slow
def test_strangers_leave_a_reserve_and_their_mail_expires(open_provider):
    office = open_provider(send_per_day=40)
    strangers = [office.player(f"Stranger{number}") for number in range(size(48, 60))]
    for stranger in strangers:
        stranger.write("HELP")
    assert sum(bool(stranger.mails) for stranger in strangers) == 22
    assert "send_per_day" in office.player("Mod").last and not office.problems
    office.pass_time(3 * DAY, 6 * HOUR)
    assert 22 <= sum(bool(stranger.mails) for stranger in strangers) <= 44
    assert "In the outbox: 0 waiting" in office.admin("QUEUE")


@pytest.mark.slow
def test_a_flood_at_one_table_leaves_the_others_all_their_mail(open_provider):
    budget = size(150, 450)
    office = open_provider(send_per_day=budget)
    flooder, *hearers = office.party("plots", 6)
    party = office.party("plots", 2, names=("Gus", "Hal"))
    lines = [f"line {number}" for number in range(size(30, 80))]
    for line in lines:
        flooder.reply(f"SAY {line}")
    mover, partner = party.mover, party.others(party.mover)[0]
    assert mover.reply(f"DEAL {partner.seat} DISSENT").played
    assert partner.last.kind == "turn" and office.player("Newcomer").write("HELP")
    office.pass_time(DAY + HOUR)
    for hearer in hearers:
        said = [mail.text.partition("*Before that")[0] for mail in hearer.mails]
        assert [x[2:] for text in said for x in text.splitlines() if x[:6] == "| line"] == lines
    assert len(office.accepted) < budget * 2 / 3


def test_a_turn_takes_the_place_of_what_is_held_back_and_says_it_too(open_provider):
    office = open_provider(send_per_day=20)
    party = office.party()
    mover, partner = party.mover, party.others(party.mover)[0]
    for number in range(12):
        mover.reply(f"SAY line {number}")
        partner.reply(f"DEAL {mover.seat} DISSENT")
    sent, heard = office.sent, len(partner.mails)
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    (turn,) = partner.mails[heard:]
    assert office.sent == sent + 1 and turn.kind == "turn" and "| line 11" in turn
    assert "That mail was not carried out" in turn


def test_a_budget_spent_to_the_last_mail_stops_only_the_clocks_of_those_not_reached(open_provider):
    office = open_provider(send_per_day=40, moderators=())
    waiting = office.party("plots", 2, "deadline=2h grace=0s")
    reached = office.party("plots", 2, "deadline=2h grace=0s", names=("Cy", "Di"))
    office.advance(1.6 * HOUR)
    assert reached.mover.last.kind == "reminder"
    idle = reached.mover
    office.sender.budgets[DAY] = len(office.accepted)
    mover, partner = waiting.mover, waiting.others(waiting.mover)[0]
    mover.reply(f"DEAL {partner.seat} COOPERATE")
    office.pass_time(DAY)
    assert "offers you a deal" in partner.last
    with office.database.reading() as session:
        late = session.exec(select(Person.address).join(Member).where(Member.missed > 0)).all()
    assert idle.address in late and partner.address not in late


@pytest.mark.slow
def test_addresses_that_differ_in_a_tag_have_one_share(open_provider):
    office = open_provider(send_per_day=60)
    for number in range(size(28, 40)):
        office.player(f"Eve+{number}").write("NEW plots bots=1", **SIGNED)
    assert sum(to.startswith("eve") for _, to, _ in office.accepted) == 24
    assert office.player("Newcomer").write("HELP")


def test_reports_results_and_moderators_get_through_a_short_budget(open_provider):
    office = open_provider(send_per_day=40)
    party = office.party()
    party[1].reply("SAY An insult")
    alone = office.player("Al")
    alone.command("SET JSON on\nNEW plots bots=1 cards=1")
    spend(office, 30 - len(office.accepted))
    assert party[0].reply(f"REPORT {party[1].seat}") is None
    assert any("An insult" in mail for mail in office.player("Mod").mails)
    assert office.admin(f"TERMINATE {alone.last.table}")
    assert alone.last.kind == "result"


def spend(office, count):
    with office.database.transaction() as session:
        spent = {"lane": "", "recipient": "", "kind": "", "priority": 0, "stage": "done"}
        times = {"created": office.now, "sent": office.now, "not_before": 0}
        session.add_all(OutboxItem(**spent, **times) for _ in range(count))


def test_another_players_talk_does_not_use_up_ones_answers(open_provider):
    office = open_provider(send_per_day=150)
    party = office.party()
    (speaker,) = party.others(hearer := party.mover)
    spend(office, 60)
    for number in range(12):
        speaker.reply(f"SAY Remark {number}")
    assert hearer.reply("STATUS")


def test_a_game_against_bots_goes_on_slowly_beyond_its_share(open_provider):
    office = open_provider(send_per_day=150)
    spend(office, 70)
    (player := office.player("Al")).write("SET JSON on\nNEW plots bots=2", **SIGNED)
    while player.reply(player.state["choices"][0]):
        pass
    before = len(player.mails)
    office.pass_time(5 * HOUR)
    assert [mail.kind for mail in player.mails[before:]] == ["turn"]


@pytest.mark.slow
def test_forged_mail_does_not_use_up_a_players_answers(open_provider):
    office = open_provider(send_per_day=100)
    player = office.party().mover
    turn = player.last
    for _ in range(10):
        player.write("HELP")
    while len(office.accepted) < 42:
        assert office.player(f"Stranger{office.now}").write("HELP")
    assert player.reply("STATUS", turn)


def send_to_others(office, mails):
    """As if the site had just sent so many to others."""
    row = {"lane": "", "recipient": "other@x.test", "kind": "turn", "priority": 0, "stage": "done"}
    with office.database.transaction() as session:
        for _ in range(mails):
            add_row(session, OutboxItem, **row, created=office.now, not_before=0, sent=office.now)


def test_each_whisper_in_merged_mail_arrives_once_and_in_order(open_provider):
    office = open_provider(send_per_day=450, talk_gap=0)
    ann, bo = office.party("plots", 2, "pace=together")
    turns, before = (ann.last, bo.last), len(bo.mails)
    send_to_others(office, 340 - office.sent)
    ann.reply(f"TELL {bo.seat} apples", turns[0])
    bo.reply(f"DEAL {ann.seat} COOPERATE", turns[1])
    ann.reply(f"TELL {bo.seat} pears", turns[0])
    ann.reply("PASS", turns[0])
    office.pass_time(2 * DAY, step=12 * HOUR)
    assert re.findall("apples|pears", "".join(m.text for m in bo.mails[before:])) == [
        "apples",
        "pears",
    ]


def test_invitations_to_a_tournament_wait_for_room_and_never_expire(open_provider):
    office = open_provider(send_per_day=450)
    guests = [f"guest{number}@players.test" for number in range(size(12, 64))]
    send_to_others(office, 288)
    office.player("Olga").write(
        f"NEW TOURNAMENT plots WITH {', '.join(guests)} playing=no", **SIGNED
    )
    for _ in range(3):
        office.now += DAY
        send_to_others(office, 288)
        office.advance(HOUR)
    assert [[mail.kind for mail in office.mailbox(each)] for each in guests] == [
        ["invitation"]
    ] * len(guests)


def test_only_the_end_of_a_lane_is_merged_so_that_news_stays_in_order(office):
    lane = [(True, "news"), (True, "notice"), (True, "news"), (False, "news")]
    row = {"lane": "a", "recipient": "bo@x.test", "kind": "update", "priority": 2, "created": 0}
    with office.database.transaction() as session:
        for number, (is_rationed, purpose) in enumerate(lane):
            add_row(
                session,
                OutboxItem,
                **row,
                not_before=0,
                held=is_rationed,
                purpose=purpose,
                tells=[number],
            )
        assert sorted(mail.tells for mail in outbox.withdraw_outdated(session, "a", 0)) == [
            [2],
            [3],
        ]
