"""What holds for any mail."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fuzz_reader import FRAGMENTS, check
from tests.support.replies import STYLES, marked, refilled, wrapped
from tests.support.sizes import size
from tests.support.turn_mail import DRAFT, TEXT, mail_of, read, turn_mail, typed_in

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=size(30, 120))
ORIGINAL = turn_mail()
TYPED = [
    "",
    "PASS",
    "Deal blue cooperate.",
    "TELL red On Monday you wrote:",
    "TELL blue I promise to cooperate on every deal, café too\nPASS",
    f"EDIT\n{DRAFT}",
    f"EDIT {DRAFT.replace('high', 'low')}",
]


@pytest.mark.parametrize("name", STYLES)
def test_every_style_gives_back_what_was_typed(name):
    for typed in TYPED:
        incoming = read(STYLES[name](ORIGINAL, typed, "ann@example.net"))
        assert (incoming.kind, incoming.references) == ("human", (ORIGINAL["Message-ID"],))
        assert typed_in(incoming) == typed
        if not name.startswith("bare"):
            assert incoming.text == typed


@seeded
@given(
    st.sampled_from(TYPED),
    st.integers(8, 100),
    st.sampled_from([wrapped, refilled]),
    st.sampled_from(["{0}\n{1}", "{1}\n{0}", "{0}\n\n{1}", "{1}\n\n{0}"]),
    st.sampled_from([TEXT, TEXT.replace("| ", ""), TEXT.upper()]),
)
def test_an_unmarked_quote_goes_at_any_width(typed, width, wrap, layout, text):
    incoming = read(mail_of(layout.format(typed, wrap(text.strip(), width))))
    assert typed_in(incoming) == typed


@pytest.mark.parametrize("width", [8, 9])
def test_the_end_of_a_word_that_wrapping_broke_is_quoted(width):
    assert typed_in(read(mail_of(f"PASS\n\n{refilled(TEXT, width)}"))) == "PASS"


@seeded
@given(st.integers(20, 100))
def test_a_quote_wrapped_after_marking_goes_at_any_width(width):
    incoming = read(mail_of(f"STATUS\n\n{wrapped(marked(TEXT), width)}"))
    assert typed_in(incoming) == "STATUS"


@seeded
@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=12), max_size=40))
def test_any_bytes_give_clean_text(pieces):
    check(b"".join(pieces))


@seeded
@given(st.sampled_from(sorted(STYLES)), st.integers(0, 3000), st.integers(0, 40), st.binary())
def test_a_damaged_reply_gives_clean_text(name, start, length, patch):
    raw = STYLES[name](ORIGINAL, "PASS", "ann@example.net")
    check(raw[:start] + patch + raw[start + length :])
