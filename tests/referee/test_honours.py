"""A tournament's honours go to whoever did the deed."""

from random import Random

from tests.support.club import Club, Member
from tests.support.direct import play_while_asked
from tests.support.players import any_choice


def test_a_substitute_is_not_named_for_the_deeds_of_the_one_before(office):
    club = Club(office, 3, options="cards=4 size=3 heats=1 pace=turns").join()
    [snake] = [player for player in club.players if player.turns]
    table, sub = snake.turns[0].table, Member(office, "Sub")
    deal = next(each for each in snake.turns[0].state["choices"] if each.endswith("DISSENT"))
    snake.reply(deal, snake.turns[0])
    [victim] = [player for player in club.players if player.turns]
    victim.reply("ACCEPT COOPERATE", victim.turns[0])
    office.admin(f"REPLACE {table} {snake.name} {sub.address}")
    choose, addresses = any_choice(Random(0), 0), [p.address for p in (*club.players, sub)]
    for name in (table, f"{club.name}-final"):
        with office.referee.transaction() as tx:
            if tx.table_id(name):
                play_while_asked(tx, name, addresses, choose)
    office.run()
    honour = club.organiser.last.text.partition("The snake")[2][:80]
    assert snake.name in honour and "Sub" not in honour
