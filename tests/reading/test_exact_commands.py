"""Exact commands as people type them, and where their text ends."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pbem.kit import Refusal
from pbem.kit.command import LONGEST_TEXT, MOST_COMMANDS, Command
from pbem.kit.grammar import Grammar
from pbem.reading.plan import why_ask
from pbem.reading.reader import MOST_LINES
from pbem.reading.reader import read as read_lines
from tests.support.sizes import size

LONG = "I have been thinking about this all day and whatever you do please do not"
SITUATIONS = {"plots": "turn-three-deals", "messenger": "their-offer", None: "nothing"}


@pytest.fixture
def read(scenes):
    """Gives the commands that are carried out at once, or None if the writer is asked or told."""

    def commands(typed, game="plots"):
        plans = scenes[SITUATIONS[game]].read(typed)
        return list(plans[0].commands) if plans and not why_ask(plans) else None

    return commands


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Deal blue cooperate.", "DEAL blue COOPERATE"),
        ("deal with Blue, co-operate", "DEAL blue COOPERATE"),
        ("*DEAL* blue **dissent**", "DEAL blue DISSENT"),
        ("• Pass", "PASS"),
        ("- pass!", "PASS"),
        ("1. PASS", "PASS"),
        ("“Pass”", "PASS"),
        ("\ufeffPA\u200bSS", "PASS"),
        ("ＲＥＤＥＥＭ　２", "REDEEM 2"),
        ("Redeem\u00a0#2", "REDEEM 2"),
        ("redeem deal 2 please", "REDEEM 2"),
        ("Please pass, thanks", "PASS"),
        ("ride deal 2 on yel", "RIDE 2 yellow"),
        ("acc coop", "ACCEPT COOPERATE"),
        ("Decl", "DECLINE"),
        ("Deal blue cooperate 👍", "DEAL blue COOPERATE"),
        ("Join the game", "JOIN"),
        ("Hello,\nunsubscribe", "UNSUBSCRIBE"),
        ("New plots with 2 bots", "NEW plots bots=2"),
        (
            "SAY Hi.\nShall we redeem 2\nWill red dissent?",
            "SAY\nHi.\nShall we redeem 2\nWill red dissent?",
        ),
        ("summary", "STATUS"),
        ("Withdraw", "RESIGN"),
        ("observe amber-fox", "WATCH amber-fox"),
        ("TELL blue,red hello", "TELL blue,red\nhello"),
        ("Tell blue and red: hello", "TELL blue,red\nhello"),
        ("Tell blue, red: hello", "TELL blue,red\nhello"),
        ("Tell blue red is lying", "TELL blue\nred is lying"),
        ("Tell blue, you are mad", "TELL blue\nyou are mad"),
        ("tell blue - it's “fine”", "TELL blue\nit's “fine”"),
        ("next redeem #2 else pass", "NEXT REDEEM 2 ELSE PASS"),
        ("If deal from red, then accept coop.", "IF DEAL FROM red THEN ACCEPT COOPERATE"),
        ("always if redeem then accept", "ALWAYS IF REDEEM THEN ACCEPT"),
        ("Away for 2 days.", "AWAY 2 days"),
    ],
)
def test_forms_typed_in_plots(read, typed, meant):
    assert read(typed) == [meant]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Offer $4 green 2 red 1 Be wise", "OFFER 4 RED 1 GREEN 2\nBe wise"),
        ("OFFER 4 with red 1 and green 2: yes?", "OFFER 4 RED 1 GREEN 2\nyes?"),
        ("OFFER 4 red is my colour", "OFFER 4\nred is my colour"),
        ("OFFER 4\n\nAccept this, my friend.", "OFFER 4\nAccept this, my friend."),
        ("OFFER 4\nSay yes.\nTell your boss so.", "OFFER 4\nSay yes.\nTell your boss so."),
        ("OFFER 4\nHelp me.\nWatch out!", "OFFER 4\nHelp me.\nWatch out!"),
        ("OFFER 4 3 is far too low for oak", "OFFER 4\n3 is far too low for oak"),
        ("OFFER 4 RED 2 You get red 2", "OFFER 4 RED 2\nYou get red 2"),
        ("OFFER 4 Fine wood.\nDeal?", "OFFER 4\nFine wood.\nDeal?"),
    ],
)
def test_forms_typed_in_messenger(read, typed, meant):
    assert read(typed, game="messenger") == [meant]


@pytest.mark.parametrize(
    "guests",
    [
        "with a@x.test, b@y.test",
        "WITH a@x.test; B@Y.test;",
        "with a@x.test and b@y.test.",
        'with Ann Lee <a@x.test>, "Lee, Bo" <b@y.test>',
        "with a@x.test<mailto:a@x.test>, b@y.test <mailto:b@y.test>",
        "with a@x.test,\nb@y.test",
        "\nwith a@x.test <a@x.test> b@y.test",
    ],
)
def test_lists_of_addresses(read, guests):
    assert read(f"New plots {guests}", game=None) == ["NEW plots WITH a@x.test, b@y.test"]


def test_options_and_the_full_title(read):
    typed = "New Shoot The Messenger freedu = de, fr Deadline=2d."
    assert read(typed, game=None) == ["NEW messenger freedu=de,fr deadline=2d"]


def test_only_a_command_in_capitals_ends_the_text_before_it(read):
    assert read("Tell blue trust me\nDEAL blue DISSENT") == [
        "TELL blue\ntrust me",
        "DEAL blue DISSENT",
    ]
    assert read("Tell blue trust me\nDeal blue dissent") is None


@pytest.mark.parametrize(
    "line",
    [
        "DEAL blue disent",
        "Dael blue dissent",
        "Deal bleu dissent",
        "deal blue",
        "Deal blue cheat",
        "Accept disent",
        "Acept dissent",
        "Deal blue dissent because he is a fool",
        "Then deal blue dissent",
        "My move: DEAL blue DISSENT",
        "Next deal blue disent",
        "If deal from blue then accept disent",
        "Tel red I am cheating blue",
        "Tell rde I am cheating blue",
        "Pas",
        "Also tell red I will cheat blue",
        "Tell Cy I am going to cheat blue",
        "To red: I will cheat blue",
        "Dissent blue",
        "Propose blue dissent",
        "Dissent",
        "Ok so now I will deal blue dissent",
    ],
)
def test_a_near_miss_in_a_message_is_never_relayed_unasked(read, line):
    assert read(f"TELL green trust me\n{line}") is None


@pytest.mark.parametrize(
    "typed",
    [
        f"TELL red {LONG[9:]}\ntell blue about it",
        f"TELL red {LONG[9:]}.\nTell blue nothing.",
        f"{LONG}\npass",
        "TELL blue I am with you\nSay nothing to red",
        "Tell blue, red is lying",
        "Tell blue trust me. Deal blue dissent",
    ],
)
def test_doubt_is_asked_about(read, typed):
    assert read(typed) is None


@pytest.mark.parametrize(
    "typed",
    [
        "OFFER 4 gren 2 hello",
        "OFFER 4 red two hello",
        "OFFER 4 red2 hello",
        "OFFER 4\nRED 1\nhello",
        "OFFER 4,50 hello",
        "OFFER 4.5 hello",
        "OFFER 4 hello\nSAY hello",
        "OFFER 4 2 1",
        "Offer 4, bribe 2",
        "OFFER 4 R2 G1 hello",
        "Offer 4 Good wood for you. Red 2",
        "OFFER 4\nGood wood for you\nGREEN 2",
        "OFFER 4 hello\nIF OFFER THEN ACCEPT",
    ],
)
def test_a_price_or_a_bribe_is_never_guessed(read, typed):
    assert read(typed, game="messenger") is None


def test_prose_beside_capitals_is_unused(scenes):
    prose = ["Deal with it, I am going to win this.", "Next time!\nJohn\nNew York"]
    plans = scenes["turn"].read(f"{prose[0]}\nPASS\n{prose[1]}")
    assert (plans[0].commands, list(plans[0].unused), why_ask(plans)) == (("PASS",), prose, "")


@pytest.mark.parametrize("game", ["plots", "messenger"])
@pytest.mark.parametrize(
    "line", ["Dean", "Deb", "Dee", "Edith", "Declan", "Ann Green", "Unsubscribe", "Check this out"]
)
def test_a_signature_is_no_command(read, game, line):
    assert read(f"STATUS\n\nThanks,\n{line}", game=game) == ["STATUS"]


def test_where_text_ends(read):
    assert read("SAY one\ntwo\n\nthree\nEND\nLove, Ann") == ["SAY\none\ntwo\n\nthree"]
    assert read("PRESS TO red\nhello\nENDPRESS\nBROADCAST\nall\nSIGNOFF\nPASS") == [
        "TELL red\nhello",
        "SAY\nall",
    ]
    assert read("SAY one\n\nOn Friday, 1 Jan 2027, Bo <b@x.test> wrote:\n> hm\n\nmore") == [
        "SAY\none"
    ]
    assert read(f"SAY {LONG}\nworry about it") == [f"SAY\n{LONG} worry about it"]


@pytest.mark.parametrize(
    ("fits", "too_much"),
    [
        ("STATUS\n" * MOST_COMMANDS, "STATUS"),
        ("hello\n" * MOST_LINES, "hello"),
        ("SAY " + "x" * LONGEST_TEXT, "x"),
    ],
)
def test_limits(scene, fits, too_much):
    assert "at most" not in scene("turn").send(fits)[0]
    assert "at most" in scene("turn").send(fits + too_much)[0]


def test_a_blank_that_was_not_filled_in_is_refused(scene):
    assert "your own words in place" in scene("turn").send("TELL blue <message>")[0]


def test_an_optional_keyword_is_kept_only_if_typed():
    grammar = Grammar([Command("BOW [VERY LOW]", "Bow")])
    assert [str(grammar.parse(typed)) for typed in ("bow", "bow very low")] == [
        "BOW",
        "BOW VERY LOW",
    ]


def test_an_edit_may_be_as_long_as_a_draft_that_the_machine_lengthened(read):
    assert read("EDIT " + "x" * (LONGEST_TEXT + 500), game="messenger")


WORDS = [
    *(
        "DEAL",
        "raise",
        "OFFER",
        "tell",
        "SAY",
        "NEW",
        "plots",
        "with",
        "NEXT",
        "else",
        "and",
        "Bob",
    ),
    *("blue", "red,", "1", "4", "cheat", "accept", "no", "both", "otherwise", "RED", "END", "x=1"),
    *("\n", "\n\n", "<a@b.test>", ":", "?", "("),
]


@pytest.mark.parametrize("name", ["sheet", "favours", "whisper-offer", "nothing"])
@settings(max_examples=size(80, 3000), derandomize=True, database=None, deadline=None)
@example(typed="red, RED :")
@given(typed=st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=12).map(" ".join))
def test_any_text_is_read_or_refused_and_a_plan_reads_back(scenes, name, typed):
    situation = scenes[name].reading_situation
    try:
        plans = read_lines([(line, "typed") for line in typed.split("\n")], situation)
    except Refusal as refusal:
        assert str(refusal)
        return
    for command in (command for plan in plans for command in plan.commands):
        assert str(situation.grammar.parse(command)) == command
