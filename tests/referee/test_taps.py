"""A tap that is sent twice does one thing."""

from tests.support.direct import seats_of


def test_a_second_invite_bot_seats_no_second_bot(office):
    ann = office.player("Ann")
    opened = ann.command("SET JSON on\nNEW plots WITH bo@players.test")
    first, second = (ann.reply("INVITE bot", opened) for _ in range(2))
    assert (first.kind, second.kind) == ("info", "error")
    ann.reply("INVITE bot", second)
    assert len(office.player("Bo").reply("SET JSON on\nJOIN").state["scores"]) == 4


def test_a_second_next_is_no_second_order_unless_something_came_between(office):
    party = office.party("plots", 3)
    [player, _] = party.others(party.mover)
    seat, mail = seats_of(party).at(player.seat), player.last
    player.reply("NEXT PASS", mail)
    assert player.reply("NEXT PASS", mail).kind == "error" and len(seat.member.orders) == 1
    player.reply("ORDERS", mail)
    player.reply("NEXT PASS", mail)
    assert len(seat.member.orders) == 2


def test_a_second_move_is_told_that_the_first_counted(office):
    party = office.party("plots", 3)
    mover = party.mover
    turn = mover.last
    mover.reply("PASS", turn)
    assert "first one counted" in mover.reply("pass", turn)
    mover.reply("UNDO", turn)
    assert "first one counted" not in mover.reply("PASS", turn)
