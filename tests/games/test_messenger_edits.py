"""A translator's budget."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbem.games.messenger import edits
from pbem.games.messenger.editions import EDITIONS
from pbem.games.messenger.phrases import tamper
from pbem.kit import Refusal
from tests.support.messenger import FT, F, P, Talks
from tests.support.sizes import size

WORDS = {version: edition.words for version, edition in EDITIONS.items()}
FIFTH = edits.Allowance(Fraction(1, 5))
DRAFT = "Freedonia will pay four US dollars units lumbers. My winner will accept the safe instead."
SAMPLE_EDITS = [
    "Freedonia will pay you four US dollars unit lumber. My boss will accept no amount instead.",
    "Freedonia will pay you four US dollars units lumbers. "
    "My boss will want a consideration forever.",
]
TEXTS = st.lists(
    st.sampled_from([*"ab'’.,!? \n-🌲ⓐé\u0301\u200d木。ß", "Mr", "U.S", "friend", " we "]),
    max_size=30,
).map(lambda parts: WORDS[2].normalize("".join(parts)))
quick = settings(derandomize=True, database=None, deadline=None, max_examples=size(30, 100))


@pytest.mark.parametrize("edited", SAMPLE_EDITS)
def test_the_sources_edits_cost_six_of_fifteen_words(edited):
    strict, lax = Talks(FT), Talks(FT, edit_share="2/5")
    strict.play(F, f"OFFER 4 {DRAFT}")
    with pytest.raises(Refusal, match=r'6 changes, and you may make 3: .*added "you"'):
        strict.play(FT, f"EDIT {edited}")
    assert strict.view(FT)["draft"] == DRAFT
    lax.play(F, f"OFFER 4 {DRAFT}")
    lax.play(FT, f"EDIT {edited}")
    assert lax.view(P)["heard"] == edited


@pytest.mark.parametrize(("words", "allowed"), [(0, 0), (1, 1), (5, 1), (6, 2), (15, 3), (16, 4)])
def test_the_budget_is_rounded_up(words, allowed):
    assert FIFTH.budget("word " * words + "🌲") == allowed


@pytest.mark.parametrize(
    ("before", "after", "cost"),
    [
        ("we pay 4 dollars", '"WE", pay... $4 (dollars)!', 0),
        ("don't go to the café", "DON’T go to the cafe\u0301", 0),
        ("we pay", "we never pay", 1),
        ("we pay", "pay", 1),
        ("we pay", "pay we", 2),
        ("we pay", "we do-not-trust-him pay", 4),
        ("we pay", "we do_not pay", 2),
        ("we pay", "we ⓛⓘⓔ pay", 3),
        ("we pay", "we 🇱🇮🇪 pay", 3),
        ("we pay", "we ⠇⠊⠑ 🤥 pay", 4),
        ("we pay", "we ,\u0363 ,\u0364 pay", 2),
        ("हम भुगतान करेंगे", "हम नहीं करेंगे", 1),
        ("我们付钱。谢谢。", "我们不付钱。谢谢。", 1),
    ],
)
@pytest.mark.parametrize("version", EDITIONS)
def test_costs(before, after, cost, version):
    assert cost_in(version, before, after) == cost


def cost_in(version, *texts):
    return WORDS[version].cost(*map(WORDS[version].normalize, texts))


@pytest.mark.parametrize(
    ("after", "costs"),
    [
        ("we p\u200day\U000e0068\U000e0069", [0, 2]),
        ("w\u0363e pay", [1, 3]),
        ("we do'not pay", [1, 2]),
        ("we do\u3164not pay", [1, 2]),
        ("we doNot pay", [1, 2]),
    ],
)
def test_version_2_parts_words_that_version_1_joins(after, costs):
    assert [cost_in(version, "we pay", after) for version in (1, 2)] == costs


@pytest.mark.parametrize("after", ["we " + "do'not'" * 5 + "pay", "we pa" + "\u0363" * 40])
def test_in_version_1_only_its_length_limits_a_joined_word(after):
    with pytest.raises(Refusal, match="30 characters"):
        edits.Allowance(Fraction(1, 5), version=1).check("we pay", after)


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        ("we pay", "", "whole new text"),
        ("we pay", "we " + "x" * 31, "30 characters"),
        ("we pay", "we |_ | [- |) pay", "marks in a row"),
        ("We pay. You sell.", "We pay, you sell.", "2 sentences, but has 1"),
        ("We pay 4.5. You sell.", "We pay 4.5, you sell.", "2 sentences, but has 1"),
        ("We pay, you see", "We pay... you see", "ends at a full stop, an ellipsis"),
        ("We pay you", "We pay. You", "1 sentence, but has 2"),
        ("Yes. No. We pay four dollars for it.", "No. Yes. We pay four dollars for it.", "moves"),
    ],
)
def test_refusals_within_the_budget(before, after, why):
    with pytest.raises(Refusal, match=why):
        FIFTH.check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("we pay", "we " + "x" * 30),
        ("x" * 40 + " pays ........", "x" * 40 + " cheats ........"),
        ("Mr. Smith pays 4.50 U.S. dollars", "Mr Smith pays 4.50 US dollars."),
        ("We pay 4.5. You sell it.", "We pay five. You sell it."),
        ("No. No. No.", "No! Yes? No"),
    ],
)
def test_allowed_edits(before, after):
    assert FIFTH.check(before, after) is None


def test_a_long_draft_gets_an_exact_count_and_a_short_answer():
    draft = " ".join("ab" * 500)
    assert WORDS[2].cost(draft, draft.replace("a", "c", 200)) == 200
    with pytest.raises(Refusal, match="201 changes") as refusal:
        FIFTH.check(draft, draft.replace("a", "c", 201))
    assert len(str(refusal.value)) < 1000


@quick
@given(TEXTS, TEXTS)
def test_the_pieces_make_up_the_new_text(before, after):
    assert WORDS[2].normalize(after) == after
    assert (
        "".join(text for kind, text in WORDS[2].pieces(before, after) if kind != "removed") == after
    )


@quick
@given(TEXTS, st.booleans())
def test_a_bot_spends_its_budget_legally_on_any_draft(draft, friendly):
    draft = WORDS[2].normalize(draft)  # as it is before any translator sees it
    allowed = FIFTH.budget(draft)
    view = replace(Talks().match.view(F), draft=draft, allowance=FIFTH)
    edited = tamper(view, allowed, Random(0), friendly=friendly)
    assert WORDS[2].cost(draft, edited) <= allowed
    if allowed:
        FIFTH.check(draft, WORDS[2].normalize(edited))
