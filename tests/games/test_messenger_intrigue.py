"""Favours, the audit, a budget for each sentence, and version 2's notion of a word."""

from fractions import Fraction

import pytest
from hypothesis import given, settings

from pbem.games.messenger import edits
from pbem.games.messenger.favours import all_favours, forbidden_in
from pbem.kit import Refusal
from pbem.kit.conformance import check_game, lines_of
from pbem.word_breaks import words_in
from tests.support.disguises import joined
from tests.support.messenger import FT, GAME, PT, F, P, Talks, setup
from tests.support.sizes import size

FAVOURS = {favour.id: favour for favour in all_favours()}
quick = settings(derandomize=True, database=None, deadline=None, max_examples=size(30, 100))


def with_favours(*translators, **options):
    """Freedonia wants the villa, and Pottsylvania the piano. Each is the second candidate."""
    talks = Talks(*translators, favours="on", **options)
    for country, names in (
        ("Freedonia", "yacht villa medal statue opera golf"),
        ("Pottsylvania", "puppy piano chef spa film pool"),
    ):
        wish = talks.round.wishes[country]
        wish.candidates = [FAVOURS[name] for name in names.split()]
        wish.favour = wish.candidates[1]
    return talks


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("seed", range(size(1, 3)))
def test_it_conforms(players, seed):
    options = {"style": "intrigue", "rounds": "2", "edit_scope": "sentence", "languages": "mild"}
    check_game(GAME, players, options, seed)


def test_a_style_sets_only_what_was_not_typed():
    def chosen(**options):
        rules = setup(languages="none", **options)
        return rules["audit"], rules["favours"], rules["deck"]["name"]

    assert chosen() == (False, False, "classic")
    assert chosen(style="intrigue") == (True, True, "intrigue")
    assert chosen(style="intrigue", audit="off", deck="balanced") == (False, True, "balanced")


def test_there_are_enough_favours_and_each_forbids_a_word_of_its_name():
    assert len(FAVOURS) >= 40
    assert all(forbidden_in(favour.name, [favour]) for favour in FAVOURS.values())
    words = [word for favour in FAVOURS.values() for word in favour.forbidden]
    assert len(words) == len(set(words))


def test_a_right_guess_pays_both_sides_after_a_deal():
    talks = with_favours()
    talks.play(P, "GRANT 1")
    talks.offer("4").play(P, "GRANT villa")
    talks.play(F, "GRANT 3")
    talks.play(P, "ACCEPT")
    assert talks.scores == {F: 1 + 2, P: 1 + 3}
    told = list(lines_of(talks.dossier()))
    assert "Freedonia wanted a villa" in told and "Freedonia guessed a personal chef." in told
    assert "Pottsylvania's negotiator now guessed a yacht." in told


def test_without_a_deal_a_right_guess_pays_nothing():
    talks = with_favours()
    talks.play(P, "GRANT 2")
    assert talks.close("4", "REJECT").scores == {F: 0, P: 0}


def test_translators_share_in_a_favour_but_see_no_candidates():
    talks = with_favours(FT, PT)
    assert "villa" in talks.everything(FT) and "piano" not in talks.everything(FT)
    with pytest.raises(Refusal, match="Only your negotiator"):
        talks.play(PT, "GRANT 2")
    talks.play(P, "GRANT 2")
    points = talks.close("4").view(F)["points"]
    assert (points[FT]["favour"], points[PT]["guess"]) == ("2", "3")


@pytest.mark.parametrize(
    "words", ["A Villa!", "two villas", "my villa's roof", "v-i-l-l-a", "víllá", "myVillaPlease"]
)
def test_ones_own_favour_cannot_be_named(words):
    with pytest.raises(Refusal, match=r'"villa".*your own favour'):
        with_favours().offer("4", words)


def test_nor_can_the_candidates_be_listed():
    with pytest.raises(Refusal, match=r'"dog" or "piano".*they may want'):
        with_favours().offer("4", "Say 1 for a dog and 2 for a piano.")
    assert with_favours().offer("4", "My village needs a yacht.").round.offer


def test_a_translator_may_leave_the_word_but_not_add_it():
    talks = with_favours(FT, PT, languages="mild")
    talks.play(F, "OFFER 4\nI dream of a house by the sea.")
    with pytest.raises(Refusal, match="villa"):
        talks.play(FT, "EDIT I dream of a villa by the sea.")
    with pytest.raises(Refusal, match="villa"):
        talks.route(FT, "ASIDE A villa")
    assert talks.route(FT, f"TELL {F} A villa").audience == [F]
    talks.play(FT, "FORWARD")
    talks.translate("x", "I dream of a piano by the sea.")
    talks.play(PT, "EDIT I dream of a piano by the lake.")
    assert talks.view(P)["heard"].endswith("piano by the lake.")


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
    assert forbidden_in(text, FAVOURS.values()).count("nephew") == 1


def test_several_digits_join_no_words():
    assert len(words_in("he11is11up11to11no11go")) == 6
    assert words_in("the 14th of 2027") == ["the", "14th", "of", "2027"]
