"""What each kind of reply comes to: done at once, or shown with the right plan as option 1.

The writer and the tables are those of `tests/support/first_attempts.py`. A bar stands between the
commands of a plan.
"""

import tomllib
from pathlib import Path

import pytest

from pbem.reading.plan import MAX_SHOWN, why_ask
from tests.support.first_attempts import DRAFT, acts

GUESTS = "a@x.test, b@x.test, c@x.test, d@x.test"
COMPLAINT = "Hello,\nHe has insulted me all week. Please don't tell him.\nI'd like to report Dev."
ADVICE = "Do this.\nRide 1 green.\nThen I will cash in."

DONE = [
    ("turn-three-deals", "Ride on Bob's side of the deal with Carla.", "RIDE 3 blue"),
    ("offered-raise", "Accept Dev's raise, fair.", "ACCEPT COOPERATE"),
    ("offered-deal", "Unfortunately I have to decline", "DECLINE"),
    ("offered-deal", "I accept, honestly", "ACCEPT COOPERATE"),
    ("turn", "Deal blue dissent\n\nno hard feelings", "DEAL blue DISSENT"),
    ("turn", "Which games are waiting for me?", "GAMES"),
    ("turn", "PASS\nLet us all be nice", "PASS"),
    ("turn", "PASS\nTell Bob hello", "TELL blue\nhello|PASS"),
    ("lobby", "make it a short game", "SET cards=6"),
    ("lobby", "Remind the table", "NUDGE"),
    ("turn", "CANCEL\n2", "CANCEL 2"),
    ("nothing", "Hi, a friend told me you run games by email. How do I join?", "INTRO"),
    ("nothing", "I would like to play", "INTRO"),
    ("invitation", "Hi Bob, I'd love to play. Ann", "JOIN"),
    # Sheets
    ("sheet", "Yes to Bob, honestly. Otherwise pass.", "ACCEPT COOPERATE FROM blue|PASS"),
    ("sheet", "No to Bob. I pass.", "DECLINE FROM blue|PASS"),
    ("sheet", "decline both and pass", "DECLINE FROM blue|DECLINE FROM red|PASS"),
    ("sheet", "cheat Bob, decline the rest", "ACCEPT DISSENT FROM blue|DECLINE FROM red"),
    ("sheet", "ride on Dev, otherwise pass", "RIDE 1 green ELSE PASS"),
    ("sheet", "1. decline Bob\n2. cheat Carla", "DECLINE FROM blue|ACCEPT DISSENT FROM red"),
    ("sheet", "Ok, pass", "PASS"),
    ("sheet", "Pass, thanks everyone", "PASS"),
    # Messages
    ("turn", "Say to everyone: good luck", "SAY\ngood luck"),
    ("turn", "Tell Bob: nothing happened", "TELL blue\nnothing happened"),
    ("turn", "tell Bob hi, deal with me", "TELL blue\nhi, deal with me"),
    ("turn", "TELL blue one\n\ntwo\n\nthree", "TELL blue\none\n\ntwo\n\nthree"),
    ("offered-deal", "ok, tell Dev I need more time", "TELL green\nI need more time"),
    ("offered-deal", "decline, but tell Dev thanks", "TELL green\nthanks|DECLINE"),
    ("whisper-offer", "If you raise I'll cooperate", "TELL green\nIf you raise I'll cooperate"),
    ("whisper-offer", "If you raise, I'll cooperate", "TELL green\nIf you raise, I'll cooperate"),
    ("whisper-offer", "Yes. You can trust me.", "TELL green\nYes. You can trust me."),
    ("whisper", "Dev: gladly", "TELL green\ngladly"),
    ("whisper", "By 2027-01-04 I have 1 2 3 4 5 6", "TELL green\nBy 2027-01-04 I have 1 2 3 4 5 6"),
    ("table-talk", "Say that again?", "SAY\nSay that again?"),
    ("table-talk", "Carla, you liar", "SAY\nCarla, you liar"),
    ("first-offer", "6, red bribe 1\nGood wood is dear.", "OFFER 6 RED 1\nGood wood is dear."),
    ("their-offer", "I offer 5. Four is an insult.", "OFFER 5\nFour is an insult."),
    ("their-offer", "4 is fine, I accept", "ACCEPT"),
    # Nothing that may be the first word of a message is taken for a part of its heading.
    ("first-offer", "I offer 3. That is my price", "OFFER 3\nThat is my price"),
    ("first-offer", "I offer 2. Write soon.", "OFFER 2\nWrite soon."),
    ("first-offer", "I offer 2. Say yes please", "OFFER 2\nSay yes please"),
    ("first-offer", 'offer 5 and say "We are poor"', "OFFER 5\nWe are poor"),
    ("waiting", "Tell Bob that move was clever", "TELL blue\nthat move was clever"),
    ("waiting", "Tell Bob :) nice move", "TELL blue\n:) nice move"),
    ("waiting", "Tell Bob privately that I am in", "TELL blue\nI am in"),
    ("waiting", "Tell Bob write soon", "TELL blue\nwrite soon"),
    ("waiting", "Tell Bob that I agree", "TELL blue\nI agree"),
    ("lobby", "Invite a bot please. Thanks, Ann", "INVITE bot"),
    ("lobby", "Add a bot. Thanks Bob", "INVITE bot"),
]
SHOWN = [
    ("first-offer", "I offer 3, that should be plenty", "OFFER 3\nthat should be plenty"),
    ("whisper-turn", "Well. Would you say yes?", "TELL green\nWell. Would you say yes?"),
    ("draft", "change four to five pls", f"EDIT\n{DRAFT.replace('four', 'five')}"),
    (
        "draft",
        f"Send this instead: {DRAFT}. She is not accepted.",
        f"EDIT\n{DRAFT}. She is not accepted.",
    ),
    ("draft", 'remove "today"', f"EDIT\n{DRAFT.replace(' today', '')}"),
    # A move amid other words
    (
        "turn-one-deal",
        "I'm off to Mallorca until the 11th and won't check mail. Raise with Dev, fair.",
        "AWAY UNTIL the 11th|RAISE 1 COOPERATE",
    ),
    (
        "turn",
        "Offer Carla a deal, I'll cheat. And tell her I'm a man of my word.",
        "TELL red\nI'm a man of my word.|DEAL red DISSENT",
    ),
    ("turn", "deal green coperate", "DEAL green COOPERATE"),
    ("turn", "STATUS\nDEAL blue disent", "STATUS|DEAL blue DISSENT"),
    ("offered-deal", "I accept. I won't cheat", "ACCEPT COOPERATE"),
    ("offered-deal", "say yes but cheat", "ACCEPT DISSENT"),
    ("offered-deal", "Sorry Dev, no deal", "DECLINE"),
    ("their-offer", "4 is too low, I reject", "REJECT"),
    ("sheet", "accept Bob fairly but not Carla", "ACCEPT COOPERATE FROM blue|DECLINE FROM red"),
    ("sheet", "Bob: decline\nCarla: accept and cheat", "DECLINE FROM blue|ACCEPT DISSENT FROM red"),
    ("turn", "im done, pass", "PASS"),
    (
        "nothing",
        "start a short game of plots with a@x.test, cards=5, everyone at once",
        "NEW plots WITH a@x.test cards=5 pace=together",
    ),
    ("waiting", "im away for 3 days, back friday", "AWAY 3d"),
    ("waiting", "Sorry, I have to drop out", "RESIGN"),
    # A guess goes before the move that ends the game
    ("favours", "I accept. They must want a racehorse.", "GRANT racehorse|ACCEPT"),
    (
        "favours",
        "He obviously wants the submarine, so grant that. And I accept.",
        "GRANT submarine|ACCEPT",
    ),
    ("favours", "ACCEPT\nThey clearly want a lighthouse.", "GRANT lighthouse|ACCEPT"),
    ("favours", "ACCEPT\nNo. 2", "GRANT 2|ACCEPT"),
    ("favours", "OFFER 4 Fine wood GRANT 3", "OFFER 4\nFine wood|GRANT 3"),
    # Who reads it
    ("turn", "ask Bob if he wants to team up", "TELL blue\nif he wants to team up"),
    ("turn", "Say to everyone but Bob: he cheats", "TELL red,green\nhe cheats"),
    ("turn", "say hi to Bob", "TELL blue\nhi"),
    ("turn", "Say Bob, shall we gang up on Dev?", "TELL blue\nshall we gang up on Dev?"),
    ("offered-deal", "Tell Robert: we should talk", "TELL green\nwe should talk"),
    ("offered-deal", "Why should I trust you?", "TELL green\nWhy should I trust you?"),
    ("table-talk", "To Bob only: we gang up", "TELL blue\nwe gang up"),
    ("table-talk", "Bob, keep it between us", "TELL blue\nBob, keep it between us"),
    ("whisper", "tel Bob he fell for it", "TELL blue\nhe fell for it"),
    # Check 1
    ("turn-one-deal", f"TELL blue: {ADVICE}", f"TELL blue\n{ADVICE}"),
    ("turn", "Tell Bob: hi. Tell Dev I lied", "TELL blue\nhi.|TELL green\nI lied"),
    ("turn", "tell Dev thanks and Bob that Dev lies", "TELL green\nthanks|TELL blue\nDev lies"),
    ("turn", "tell Bob hi and then deal Bob dissent", "TELL blue\nhi|DEAL blue DISSENT"),
    ("turn", "Tell Bob trust me\nDael blue dissent", "TELL blue\ntrust me|DEAL blue DISSENT"),
    ("turn", "Tell Bob one thing\n\nand another", "TELL blue\none thing\n\nand another"),
    ("waiting", "TELL blue hi\nnext deal blue dissent", "TELL blue\nhi|NEXT DEAL blue DISSENT"),
    ("offered-deal", "tell Dev ok (accept dissent)", "TELL green\nok|ACCEPT DISSENT"),
    ("offered-deal", "tell Dev ok and then betray him", "TELL green\nok|ACCEPT DISSENT"),
    (
        "offered-deal",
        "tell Dev I'll cooperate, but secretly dissent",
        "TELL green\nI'll cooperate|ACCEPT DISSENT",
    ),
    (
        "whisper-offer",
        "Hi,\nI don't believe a word he says.\nAccept and cheat.\nThanks",
        "ACCEPT DISSENT",
    ),
    ("whisper-offer", "stab him", "ACCEPT DISSENT"),
    ("whisper-offer", "I'll cheat him, he has had it coming all week long", "ACCEPT DISSENT"),
    ("whisper-turn", "raise and cheat", "RAISE 1 DISSENT"),
    ("whisper", "send me the rules pls", "RULES"),
    ("whisper", "I give up", "TELL green\nI give up"),
    ("whisper", COMPLAINT, f"REPORT green\n{COMPLAINT}"),
    ("whisper", "report abuse", "REPORT green\nreport abuse"),
    ("whisper", "please block Dev", "MUTE green"),
    ("turn", "Bob is harassing me, make it stop", "REPORT blue\nBob is harassing me, make it stop"),
    # Offers and drafts
    (
        "first-offer",
        "I offer 1, with a green bribe of 3 for your trouble.\n\nDear friends, we need wood.",
        "OFFER 1 GREEN 3\nDear friends, we need wood.",
    ),
    ("first-offer", "OFFER 3\nHello.\nRed bribe: 1", "OFFER 3 RED 1\nHello."),
    ("first-offer", "offer 4\nNice wood.\nOops, 5", "OFFER 5\nNice wood."),
    (
        "draft",
        'Change "four" to "five" and "wood" to "cats", then send it on.',
        f"EDIT\n{DRAFT.replace('four', 'five').replace('wood', 'cats')}",
    ),
    ("sheet", "Decline all but Bob", "DECLINE FROM red"),
    ("sheet", "accept everyone except Bob and cheat", "ACCEPT DISSENT FROM red"),
    ("sheet", "No to Bob and the rest", "DECLINE FROM blue|DECLINE FROM red"),
    # Opening a table
    (
        "nothing",
        "A game of Plots with a@x.test, b@x.test and c@x.test. Everyone should move at the same "
        "time, and five cards each.",
        "NEW plots WITH a@x.test, b@x.test, c@x.test pace=together cards=5",
    ),
    (
        "nothing",
        f"Please start a Plots tournament with {GUESTS}. I am the organiser and will not take part",
        f"NEW TOURNAMENT plots WITH {GUESTS} playing=no",
    ),
]
NOT_PLAYED = [
    ("sheet", "Bob and Carla both cheat"),
    ("sheet", "everyone play fair"),
    ("offered-deal", "Fair play to him"),
    ("first-offer", "I offer 2 and say nothing"),
    ("their-offer", "Give me a better price. Then I will accept."),
    ("their-offer", "Raise it to five. Then I accept."),
    ("their-offer", "ok thanks"),
    ("their-offer", "no thanks"),
    ("their-offer", "accept\n\nprovided you go to 3"),
    ("their-offer", "OFFER 3 or 4"),
    ("their-offer", "OFFER 4 gren 2 hello"),
    ("their-offer", "I offer 3. No wait, 4"),
    ("their-offer", "offer 5. Same bribe as before"),
    ("their-offer", "4 dollars. That is robbery."),
    ("offered-deal", "Show me your good faith first. Then I will cooperate."),
    ("offered-deal", "not now, I'm at work"),
    ("offered-deal", "that's fair"),
    ("offered-deal", "Honestly, I accept"),
    ("offered-deal", "Accept. Please cooperate!"),
    ("offered-deal", "Accept. Play fair Dev"),
    ("offered-deal", "accept cooperate\nWait no, dissent"),
    ("offered-deal", "accept cooperate 🙄"),
    ("redeem-request", "Sure, but let's raise once more first"),
    ("turn-one-deal", "I'm back Dev!"),
    ("turn", "If Bob agrees:\n\ndeal Bob cooperate"),
    ("turn", "pass\n\nUnsubscribe"),
    ("turn", "Bob: deal, cheat"),
    ("turn", "Tell Bob, Carla is lying"),
    ("sheet", "Cooperate. Deal with Dev."),
    ("sheet", "cooperate with Bob. No."),
    ("sheet", "Decline all but"),
    ("sheet", "No thanks, I'll pass"),
    ("draft", "change four to five\njust kidding"),
    ("invitation", "Sounds fun. Who else is playing?"),
    ("nothing", "I'm not playing plots with bo@x.test"),
]


@pytest.mark.parametrize(("situation", "typed", "meant"), DONE)
def test_done_at_once(scenes, situation, typed, meant):
    plans = scenes[situation].read(typed)
    assert ("|".join(plans[0].commands), why_ask(plans)) == (meant, "")


def test_unused_words_are_shown_in_the_runs_in_which_they_were_typed(scenes):
    plans = scenes["turn"].read("I'd better offer Bob a quick deal and play fair")
    assert plans[0].unused == ("I'd better", "quick")


@pytest.mark.parametrize(("situation", "typed", "meant"), SHOWN)
def test_shown_with_the_right_plan_first(scenes, situation, typed, meant):
    plans = scenes[situation].read(typed)
    assert sorted(plans[0].commands) == sorted(meant.split("|")) and why_ask(plans)


@pytest.mark.parametrize(("situation", "typed"), NOT_PLAYED)
def test_nothing_is_played_unasked(scenes, situation, typed):
    plans = scenes[situation].read(typed)
    assert not plans or why_ask(plans) or not any(map(acts, plans[0].moves))


def test_no_remark_is_carried_out_unseen(scenes):
    remarks = tomllib.loads(Path(__file__).with_name("remarks.toml").read_text(encoding="utf-8"))
    read = [(text, scenes[where].read(text)) for where in remarks for text in remarks[where]]
    done = [text for text, plans in read if plans and plans[0].acts and not why_ask(plans)]
    assert len(read) > 100 and done == []


@pytest.mark.parametrize(
    ("situation", "typed", "meant"),
    [
        ("turn", "tell bob hi tell carla he lies", ("TELL blue\nhi", "TELL red\nhe lies")),
        ("turn", "tell bob trust me deal bob cheat", ("TELL blue\ntrust me", "DEAL blue DISSENT")),
        (
            "sheet",
            "yes to bob fair no to carla pass",
            ("ACCEPT COOPERATE FROM blue", "DECLINE FROM red", "PASS"),
        ),
    ],
)
def test_a_dictated_mail_with_no_stops_is_shown_as_it_was_meant(scenes, situation, typed, meant):
    plans = scenes[situation].read(typed)
    assert plans[0].commands == meant and why_ask(plans)


def test_a_word_to_all_beside_a_move_is_among_the_options(scenes):
    plans = scenes["turn"].read(
        "Good luck everyone!\n\nI'll offer Bob a deal and play it straight."
    )
    assert [plan.commands for plan in plans[:2]] == [
        ("DEAL blue COOPERATE",),
        ("SAY\nGood luck everyone!", "DEAL blue COOPERATE"),
    ]


@pytest.mark.parametrize("situation", ["turn", "waiting", "whisper", "their-offer", "result"])
@pytest.mark.parametrize(
    "typed", ["Bob is harassing me, please make it stop", "how do I report someone?"]
)
def test_a_complaint_offers_a_report_and_never_a_resignation(scenes, situation, typed):
    plans = scenes[situation].read(typed)
    names = [move.name for plan in plans[:MAX_SHOWN] for move in plan.moves]
    assert names[0] == "REPORT" and not {"RESIGN", "UNSUBSCRIBE"} & set(names) and why_ask(plans)


@pytest.mark.parametrize(
    "guests",
    [
        " Archer, Ann <a@x.test>; Baker, Bo <b@x.test>",
        "\nArcher, Ann <a@x.test>;\nBaker, Bo <b@x.test>",
        "\nAnn\tArcher\ta@x.test\tpaid\nBo\tBaker\tb@x.test\tnew",
        "\nName,Email\nAnn Archer,a@x.test\nBo Baker,b@x.test",
        " 'a@x.test' <a@x.test>; 'b@x.test' <b@x.test>",
        ":\n\n1. Ann (a@x.test)\n2. Bo (b@x.test)\n\nThanks,\nAnn\nann@players.test",
    ],
)
@pytest.mark.parametrize("opening", ["NEW plots WITH", "Please start a game of Plots with"])
def test_guests_as_people_paste_them(scenes, opening, guests):
    plans = scenes["nothing"].read(opening + guests)
    assert plans[0].commands == ("NEW plots WITH a@x.test, b@x.test",)


@pytest.mark.parametrize("between", [", ", "\n", "\nBo Baker\t"])
def test_a_mistyped_address_is_named(scene, between):
    answer, moves = scene("nothing").send(f"NEW plots WITH a@x.test{between}bo@example")
    assert not moves and '"bo@example" as an address' in answer
