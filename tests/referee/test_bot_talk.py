"""What bots say, and that it costs no mail."""

import json
import re
from random import Random

import pytest

from pbem.durations import DAY
from pbem.games.plots import Plots
from pbem.kit.simulation import Playthrough, settle
from pbem.referee.commands.catalogue import catalogue

PLOTS = Plots()


def bot_words(mail):
    return re.findall(r"From (?:Yellow|Blue|Red|Green|Purple|Orange) to you:\n\| (.+)", mail.text)


def bots_at(party):
    return [seat for seat in party[0].state["scores"] if all(p.seat != seat for p in party)]


@pytest.fixture
def party(office):
    return office.party("plots", 2, "bots=2 pace=together")


def test_a_bot_answers_in_the_receipt_and_varies_its_words(office, party):
    ann, bot = party[0], bots_at(party)[0]
    sent = office.sent
    answers = [bot_words(ann.reply(f"TELL {bot} Play fair with me, {n}")) for n in range(5)]
    office.advance(DAY)
    assert office.sent == sent + 5
    assert len({words for (words,) in answers}) == 5
    assert "A bot cannot read what you write." in ann.last
    assert not bot_words(ann.reply("STATUS"))
    assert len(bot_words(ann.reply("HISTORY"))) == 5


def test_it_answers_a_mail_once_and_only_a_whisper(party):
    ann, bot = party[0], bots_at(party)[0]
    assert len(bot_words(ann.reply(f"TELL {bot} one\nTELL {bot} two\nPASS"))) == 1
    assert not bot_words(ann.reply("SAY hello all"))


def test_of_several_hearers_each_bot_answers_the_speaker_alone(office, party):
    (ann, bo), sent = party, office.sent
    answer = ann.reply(f"TELL {', '.join([*bots_at(party), bo.seat])}: let us all be friends")
    assert len(bot_words(answer)) == 2
    assert office.sent == sent + 2
    assert "let us all be friends" in bo.last
    assert "(a bot) to" not in bo.reply("HISTORY")


def test_plain_replies_beside_a_bot_bring_no_mail_from_it(office, party):
    (ann, bo), bot = party, bots_at(party)[0]
    ann.reply(f"TELL {bot}, {bo.seat}: hello")
    talk, sent = bo.last, office.sent
    assert bo.reply("Nice weather here", talk) is None
    assert bo.reply("Lovely and warm", talk) is None
    office.advance(DAY)
    assert office.sent == sent + 2
    ann.reply("Cold where I live")
    assert bo.last.message["Subject"].startswith(f"Whispers with Ann and {bot.title()}")
    assert len(bot_words(bo.last)) == 1


@pytest.mark.parametrize("updates", ["key", "all"])
def test_with_receipts_off_its_words_wait_for_the_next_mail(office, party, updates):
    ann, bot = party[0], bots_at(party)[0]
    ann.reply(f"SET RECEIPTS off\nSET UPDATES {updates}")
    sent = office.sent
    assert ann.reply(f"TELL {bot} hello") is None
    office.advance(DAY)
    assert office.sent == sent
    assert len(bot_words(ann.reply("STATUS"))) == 1


def test_a_muted_bot_is_silent(party):
    ann, bot = party[0], bots_at(party)[0]
    assert not bot_words(ann.reply(f"MUTE {bot}\nTELL {bot} hello"))
    assert not bot_words(ann.reply(f"UNMUTE {bot}"))


def test_a_stand_in_does_not_speak_for_its_person(office):
    ann, bo = office.party("plots", 2, "bots=1 pace=together")
    while "A bot stands in" not in ann.last:
        ann.reply("\n".join([*ann.state["choices"][-1:], "STATUS"]))
        office.advance(0 if ann.state["your_move"] else DAY)
    answer = ann.reply(f"TELL {bo.seat} are you there")
    assert answer.text.count("From ") == 1


@pytest.mark.parametrize("pace", ["turns", "together"])
@pytest.mark.parametrize(("stance", "remarks"), [("DISSENT", 1), ("COOPERATE", 0)])
def test_a_cheated_bot_says_a_word_with_the_news(office, monkeypatch, pace, stance, remarks):
    def trusting(self, view, rng, temper):
        return next(c.command for c in self.choices(view) if c.command.startswith(("ACC", "PASS")))

    monkeypatch.setattr(Plots, "bot_move", trusting)
    party = office.party("plots", 1, f"bots=2 pace={pace}")
    ann, bot = party[0], bots_at(party)[0]
    friendly = bot_words(ann.reply(f"TELL {bot} hello"))
    wait = ["PASS"] * (pace == "together")
    moves, sent = [f"DEAL {bot} {stance}", *wait, "REDEEM 1", *wait], office.sent
    said = [words for move in moves for words in bot_words(ann.reply(move))]
    assert office.sent == sent + len(moves)
    assert len(said) == remarks
    later = [words for n in range(6) for words in bot_words(ann.reply(f"TELL {bot} hi {n}"))]
    assert (friendly[0] in later) == (not remarks)
    while ann.state["status"] != "over":
        ann.reply("PASS")
    record = json.dumps(json.loads(ann.last.part(name="record.json")))
    assert not any(words in record for words in [*friendly, *said])


@pytest.mark.parametrize("pace", ["turns", "together"])
def test_its_lines_show_nothing_that_is_sealed_and_are_no_commands(office, pace):
    played, rng, every_line = (
        Playthrough.begin(PLOTS, settle(PLOTS, {"pace": pace}), ["random"] * 3),
        Random(0),
        set(),
    )
    bot, hearer, _ = played.match.seats

    def lines(state):
        view, occasions = PLOTS.view(state, bot), ("whispered", "cheated")
        return [PLOTS.bot_lines(view, t, hearer, o) for t in PLOTS.tempers for o in occasions]

    while entry := played.next_entry():
        played.take(entry)
        redrawn = PLOTS.codec.validate_json(PLOTS.codec.dump_json(played.match.state))
        PLOTS.redraw(redrawn, hearer, rng)
        assert lines(redrawn) == lines(played.match.state)
        every_line.update(line for each in lines(redrawn) for line in each)
    grammar = catalogue(office.site, PLOTS, started=True).grammar
    assert [line for line in every_line if "?" in line or grammar.read(line)] == []
