"""The way of a message, who sees it, and talk."""

import pytest

from pbem.kit import Refusal
from pbem.kit.page import Changes, Quote, Text
from tests.support.messenger import FT, GAME, PT, F, P, Talks


def test_the_sources_two_player_exchange():
    talks = Talks(freedu="de,fr", pottsch="zh")
    talks.play(F, "OFFER 4 Freedonia will pay four dollars a unit for the lumber.")
    assert talks.match.translation.path == ("en", "zh", "en")
    talks.translate("Freedonia 将支付四美元单位木材。", "Freedonia will pay four US dollars.")
    view = talks.view(P)
    assert view["offer"] == {"price": 4, "red": 0, "green": 0}
    assert view["foreign"] == "Freedonia 将支付四美元单位木材。"
    assert view["heard"] == "Freedonia will pay four US dollars."
    assert "a unit for" not in talks.everything(P)
    assert "US dollars" not in talks.everything(F)

    talks.play(P, "OFFER 3 RED 1 GREEN 1 Instead?")
    assert talks.match.translation.path == ("en", "de", "fr", "en")
    talks.translate("Stattdessen?", "Au lieu de ça ?", "Instead of that?")
    view = talks.view(F)
    assert view["offer"] == {"price": 3, "red": 1, "green": 1}
    assert (view["foreign"], view["heard"]) == ("Au lieu de ça ?", "Instead of that?")
    assert "Stattdessen" not in talks.everything(F)


def knowers(talks, words):
    return [seat for seat in (*talks.match.seats, None) if words in talks.everything(seat)]


@pytest.mark.parametrize("translator", [FT, PT])
def test_who_sees_what_among_three(translator):
    talks = Talks(translator, languages="mild")
    talks.play(F, "OFFER 2 RED 5 aardvark")
    assert knowers(talks, "aardvark") == knowers(talks, "red=5") == [F]
    talks.translate("Erdferkel", "anteater")
    assert knowers(talks, "aardvark") == knowers(talks, "red=5") == [F, translator]
    assert knowers(talks, "anteater") == [translator]
    talks.play(translator, "EDIT zebra")
    assert knowers(talks, "zebra") == [P, translator]
    assert knowers(talks, "red=5") == [F, P, translator, None]
    assert knowers(talks, "Erdferkel") == []


def test_who_sees_what_among_four():
    talks = Talks(FT, PT, languages="mild")
    talks.play(F, "OFFER 2 RED 5 aardvark")
    assert knowers(talks, "aardvark") == knowers(talks, "red=5") == [F, FT]
    talks.play(FT, "EDIT badger")
    assert talks.match.translation.text == "badger"
    talks.translate("Dachs", "weasel")
    assert knowers(talks, "Dachs") == knowers(talks, "weasel") == [PT]
    assert knowers(talks, "aardvark") == [F] and knowers(talks, "badger") == [FT]
    assert knowers(talks, "red=5") == [F, FT, PT]
    (delivered,) = (event for event in talks.play(PT, "EDIT zebra") if event.reveals)
    assert "red bribe of 5" in delivered.text
    assert knowers(talks, "zebra") == [P, PT] and knowers(talks, "Dachs") == []
    assert talks.view(PT)["heard"] is None and talks.view(PT)["draft"] is None


def test_nobody_can_tell_an_edit_from_a_forward():
    forwarded, edited = Talks(FT), Talks(FT)
    forwarded.play(F, "OFFER 2 We’re  fond of\nyou.")
    forwarded.play(FT, "FWD")
    edited.play(F, "OFFER 2 We’re  fond of\nyou.")
    edited.play(FT, "EDIT We're tired\nof you.")
    for seat in (F, None):
        assert forwarded.everything(seat) == edited.everything(seat)
    assert forwarded.everything(P).replace("fond", "tired") == edited.everything(P)


def test_a_translator_gets_the_draft_once_and_ready_to_edit():
    talks = Talks(FT, PT)
    talks.play(F, "OFFER 2 Good day.\nAccept this, my friend.")
    view = talks.match.view(FT)
    assert [choice.draft for choice in GAME.choices(view)] == [
        None,
        "EDIT Good day. Accept this, my friend.",
    ]
    assert repr(GAME.show(view)).count("my friend") == 1
    for command in ("ACCEPT", "REJECT", "OFFER 3 hello"):
        with pytest.raises(Refusal, match="FORWARD or EDIT"):
            talks.play(FT, command)


def test_earlier_messages_stay_in_each_readers_history():
    talks = Talks(languages="mild").offer("2", "aardvark").offer("5").offer("3", "badger")
    assert "aardvark" not in repr(talks.view(F)) + repr(GAME.show(talks.match.view(P)))
    assert knowers(talks, "'aardvark'") == [F] and knowers(talks, "aardvark en") == [P]


def test_a_draft_that_the_machine_left_empty_can_only_be_forwarded():
    talks = Talks(PT, languages="mild")
    talks.play(F, "OFFER 2 hello")
    talks.translate("", "")
    assert [choice.command for choice in GAME.choices(talks.match.view(PT))] == ["FORWARD"]
    with pytest.raises(Refusal, match="no words"):
        talks.play(PT, "EDIT hello")
    talks.play(PT, "FORWARD")
    assert talks.view(P)["heard"] == ""


@pytest.mark.parametrize(
    "command",
    [
        "TELL freedonian-translator trade slowly",
        "tell Freedonian translator: trade slowly",
        "TELL Freedonia’s translator trade slowly",
        "TELL my translator trade slowly",
        "PRESS TO freedonian_translator\ntrade slowly",
    ],
)
def test_ways_to_tell_a_compatriot(command):
    route = Talks(FT, PT, languages="mild").route(F, command)
    assert (route.audience, route.path) == ([FT], ())
    assert GAME.grammar.parse(command).text == "trade slowly"


def test_an_aside_goes_through_the_listeners_language():
    talks = Talks(FT, PT, languages="mild")
    there, back = talks.route(FT, "ASIDE hello"), talks.route(PT, "ASIDE hello")
    assert (there.audience, there.path) == ([PT], ("en", "de", "en"))
    assert (back.audience, back.path) == ([FT], ("en", "fr", "en"))


@pytest.mark.parametrize(
    ("translators", "seat", "command"),
    [
        ((FT, PT), F, "TELL pottsylvanian hello"),
        ((FT, PT), FT, "TELL pottsylvanian translator hello"),
        ((FT, PT), FT, "TELL freedonian translator hello"),
        ((FT, PT), F, "ASIDE hello"),
        ((FT,), F, "TELL freedonian-translator hello"),
        ((FT,), FT, "ASIDE hello"),
        ((), F, "TELL pottsylvanian hello"),
    ],
)
def test_no_other_talk(translators, seat, command):
    with pytest.raises(Refusal):
        Talks(*translators).route(seat, command)


def test_talk_ends_with_the_fourth_player():
    talks = Talks(FT, PT)
    talks.play(F, f"ACCUSE {PT}")
    with pytest.raises(Refusal, match="four"):
        talks.route(F, f"TELL {FT} hello")


def test_the_dossier_follows_a_message_all_the_way():
    talks = Talks(FT, PT, languages="classic")
    talks.play(F, "OFFER 5 GREEN 2 We love you.")
    talks.play(FT, "EDIT We hate you.")
    talks.translate("我们恨你。", "We hate thee.")
    talks.play(PT, "FORWARD")
    talks.play(P, "ACCEPT")
    blocks = talks.dossier()
    pieces = [("kept", "We "), ("removed", "love"), ("added", "hate"), ("kept", " you.")]
    assert blocks[-6:] == [
        Quote(f"{F} meant", "We love you.", fact=0),
        Changes(f"{FT} changed 1 word", pieces, fact=1),
        Quote("In Chinese", "我们恨你。", fact=2),
        Quote("In English again", "We hate thee.", fact=3),
        Text(f"{PT} changed nothing.", fact=4),
        Quote(f"{P} heard", "We hate thee.", fact=5),
    ]
    assert all(player.card.motive in repr(blocks) for player in talks.round.active)


def test_a_waiting_translator_is_told_what_their_part_is():
    assert knowers(Talks(FT, PT), "will come to you") == [FT, PT]
