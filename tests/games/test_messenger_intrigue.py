"""Favours, the audit, a budget for each sentence, and version 2's notion of a word."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings

from pbem.games.messenger import edits
from pbem.games.messenger.favours import favours_in, forbidden_in
from pbem.kit import Refusal
from pbem.kit.conformance import check_game, lines_of
from pbem.kit.match import Match, Opening
from pbem.kit.simulation import settle
from pbem.word_breaks import words_in
from tests.support.disguises import joined
from tests.support.messenger import FAVOURS, FT, GAME, PT, F, P, Talks, setup, with_favours
from tests.support.sizes import size

OLD_FAVOURS = favours_in("messenger/favours-2.toml")
quick = settings(derandomize=True, database=None, deadline=None, max_examples=size(30, 100))


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("seed", range(size(1, 3)))
def test_it_conforms(players, seed):
    options = {"style": "intrigue", "edit_scope": "sentence", "languages": "mild"}
    check_game(GAME, players, options, seed)


def test_a_style_sets_only_what_was_not_typed():
    def chosen(**options):
        rules = setup(languages="none", **options)
        return rules["audit"], rules["favours"], rules["deck"]["name"], rules["rounds"]

    assert chosen() == (False, False, "classic", 1)
    assert chosen(style="intrigue") == (True, True, "intrigue", 2)
    typed = {"audit": "off", "deck": "balanced", "rounds": "1"}
    assert chosen(style="intrigue", **typed) == (False, True, "balanced", 1)


def test_version_2_has_one_round_no_families_and_no_favour_for_a_translator():
    game = GAME.at_version(2)
    played = check_game(game, 4, {"style": "intrigue"})
    state = played.match.state
    assert state.rules.rounds == 1 and state.rules.favour_list == OLD_FAVOURS
    assert not any(wish.translators_own for wish in state.round.wishes.values())
    assert game.grammar.parse("GRANT cocoa")["favour"] == "chocolate"


def test_the_candidates_are_one_family_in_any_order():
    options = settle(GAME, {"favours": "on"})
    places = Counter()
    for seed in range(60):
        wishes = Match.begin(GAME, Opening(options, [F, P, FT], str(seed)))[0].state.round.wishes
        ours, theirs = wishes["Freedonia"], wishes["Pottsylvania"]
        assert {each.family for each in ours.candidates} == {ours.favour.family}
        assert ours.favour.family != theirs.favour.family and not theirs.translators_own
        assert ours.translators_own in set(ours.candidates) - {ours.favour}
        places[ours.candidates.index(ours.favour)] += 1
    assert len(places) == 6


def test_there_are_enough_favours_and_each_forbids_a_word_of_its_name():
    assert len(FAVOURS) >= 40
    assert set(Counter(favour.family for favour in FAVOURS.values()).values()) == {6}
    assert all(forbidden_in(favour.name, [favour]) for favour in FAVOURS.values())
    words = [word for favour in FAVOURS.values() for word in favour.forbidden]
    assert len(words) == len(set(words))


def test_a_right_guess_pays_both_sides_after_a_deal():
    talks = with_favours()
    talks.play(P, "GRANT 1")
    talks.offer("4").play(P, "GRANT yacht")
    talks.play(F, "GRANT 3")
    talks.play(P, "ACCEPT")
    assert talks.scores == {F: 1 + 2, P: 1 + 3}


def test_there_is_a_button_to_accept_with_each_guess():
    def buttons(talks):
        return {c.label: c.command for c in GAME.choices(talks.match.view(P)) if c.group}

    for sealed in (None, "yacht", "ferry"):
        for favour in with_favours().round.wishes["Freedonia"].candidates:
            talks = with_favours().offer("4")
            if sealed:
                talks.play(P, f"GRANT {sealed}")
            talks.play(P, buttons(talks)[favour.name])
            assert talks.match.over and talks.round.wishes["Freedonia"].guess == favour


def test_an_acceptance_with_a_guess_that_is_no_candidate_is_refused_whole():
    talks = with_favours().offer("4")
    with pytest.raises(Refusal, match="a canoe, a yacht"):
        talks.play(P, "ACCEPT AND GRANT piano")
    assert not talks.match.over


def test_without_a_deal_a_right_guess_pays_nothing():
    talks = with_favours()
    talks.play(P, "GRANT 2")
    assert talks.close("4", "REJECT").scores == {F: 0, P: 0}


@pytest.mark.parametrize(
    ("guess", "answer", "paid"),
    [("yacht", "ACCEPT", [2, 2]), ("submarine", "ACCEPT", [0, 4]), ("submarine", "REJECT", [0, 0])],
)
def test_a_translators_own_favour_pays_her_alone_and_more_than_her_countrys(guess, answer, paid):
    talks = with_favours(FT, PT)
    talks.play(P, f"GRANT {guess}")
    points = talks.close("4", answer).match.state.results[0]
    assert [points[s]["favour"] + points[s].get("own_favour", 0) for s in (F, FT)] == paid


def test_her_favour_lapses_if_she_is_promoted():
    talks = with_favours(FT, PT)
    talks.play(P, f"ACCUSE {F}")
    talks.play(P, "GRANT submarine")
    assert talks.view(FT)["own_favour"] is None
    assert "own_favour" not in talks.close("4").match.state.results[0][FT]


def test_a_translator_sees_her_countrys_six_out_of_order_and_cannot_guess():
    talks = with_favours(FT, PT)
    assert "submarine" not in talks.everything(F) and "piano" not in talks.everything(FT)
    seen = talks.everything(FT)
    talks.round.wishes["Freedonia"].candidates.reverse()
    assert talks.everything(FT) == seen and "a gondola" in seen
    with pytest.raises(Refusal, match="Only a negotiator"):
        talks.play(PT, "GRANT 2")


@pytest.mark.parametrize(
    "words",
    [
        *("A Villa!", "two villas", "my villa's roof", "v-i-l-l-a", "víllá", "myVillaPlease"),
        *("a vil la", "v i l l a", "V I L L A, I say", "vill-a", "of course a villa"),
    ],
)
def test_a_forbidden_word_is_found_in_any_disguise(words):
    assert forbidden_in(words, FAVOURS.values()) == ["villa"]


@pytest.mark.parametrize(
    "words",
    [
        "Of course, who cares? Clear skies ahead.",
        "It takes a toll on my village.",
        "You may or may not like it, so be erudite.",
    ],
)
def test_ordinary_words_are_not_forbidden(words):
    assert forbidden_in(words, [*FAVOURS.values(), *OLD_FAVOURS]) == []


def test_a_negotiator_may_name_neither_their_own_favour_nor_a_candidate():
    for words, named in (
        ("My yacht", '"yacht"'),
        ("1 for a fiddle, 2 for harps", '"fiddle" or "harp"'),
    ):
        with pytest.raises(Refusal, match=named):
            with_favours().offer("4", words)
    assert with_favours().offer("4", "My village needs no canoe.").round.offer


def test_a_translator_may_leave_a_word_of_her_six_but_not_add_it():
    talks = with_favours(FT, PT, languages="mild")
    talks.play(F, "OFFER 4\nI dream of a deck on the sea.")
    with pytest.raises(Refusal, match="gondola"):
        talks.play(FT, "EDIT I dream of a gondola on the sea.")
    with pytest.raises(Refusal, match="Send ASIDE again"):
        talks.route(FT, "ASIDE A submarine")
    assert talks.route(FT, f"TELL {F} A yacht").audience == [F]
    talks.play(FT, "FORWARD")
    talks.translate("x", "I dream of a piano by the sea.")
    talks.play(PT, "EDIT I dream of a piano by the lake.")
    assert talks.view(P)["heard"].endswith("piano by the lake.")


def test_a_tables_rules_have_its_own_points_and_options():
    def rules(**options):
        return " ".join(lines_of(GAME.table_rules(setup(languages="none", **options))))

    for words in ("½ for each pip", "3½ to each", "6 to her alone", "two rounds", "auditor"):
        assert words in rules(style="intrigue") and words not in rules()
    assert not {"=", "*"} & set(rules(style="intrigue", spy="on", max_offers="3").split())
    assert "2/5 of the words of each sentence" in rules(edit_share="2/5", edit_scope="sentence")


def test_the_audit_seizes_bribes_as_often_as_its_die_says():
    seized = 0
    for number in range(60):
        talks = Talks(audit="on")
        talks.match.key = b"%d" % number
        talks.close("4 RED 2 GREEN 4")
        assert (talks.scores[P] == 1) == (talks.round.audit <= 6) == (talks.scores[F] == 1)
        seized += "seized the bribes" in talks.events[-1].text
    assert 20 < seized < 40


def test_a_budget_for_each_sentence_cannot_be_pooled():
    draft = "We will pay four dollars. You must take it now."
    talks = Talks(FT, edit_scope="sentence")
    talks.play(F, f"OFFER 4\n{draft}")
    with pytest.raises(Refusal, match=r"makes 2 changes, and you may make 1 in sentence 2"):
        talks.play(FT, "EDIT We will pay four dollars. You may leave it now.")
    talks.play(FT, "EDIT We will pay five dollars. You may take it now.")
    assert edits.Allowance(Fraction(1, 5), by_sentence=True).budget("No. Go. Now.") == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't, you'll see", "don't you'll see"),
        ("take'the'deal", "take the deal"),
        ("IAmSelfish TAKEtheDEAL", "i am selfish take the deal"),
        ("take1the2deal on the 4th", "take1 the2 deal on the 4th"),
        ("naïve हिन्दी", "naïve हिन्दी"),
    ],
)
def test_what_a_word_is(text, words):
    assert words_in(text) == words.split()


SMUGGLED = ["they", "will", "never", "pay", "so", "refuse"]


@quick
@given(joined(SMUGGLED))
def test_no_edit_carries_more_words_than_its_budget(smuggled):
    draft = " ".join(["word"] * 20)
    talks = Talks(FT)
    talks.play(F, f"OFFER 4\n{draft}")
    with pytest.raises(Refusal, match="you may make 4"):
        talks.play(FT, f"EDIT {draft} {smuggled}")


@pytest.mark.parametrize(
    "text", ["my nephew’ll come", "my neph'ew", "your nephew's post", "MYnephew"]
)
def test_an_apostrophe_or_a_capital_hides_no_forbidden_word(text):
    assert forbidden_in(text, OLD_FAVOURS).count("nephew") == 1


def test_several_digits_join_no_words():
    assert len(words_in("he11is11up11to11no11go")) == 6
    assert words_in("the 14th of 2027") == ["the", "14th", "of", "2027"]
