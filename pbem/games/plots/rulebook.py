"""The rules, for players."""

from pbem.games.plots import ties
from pbem.kit import Setup
from pbem.kit.page import Block, Facts, Grid, Heading, Items, Text

PITCH = (
    "Two players make a deal by each sealing a card: fair, or cheat.",
    "They can raise it with new cards. Only the top two count.",
    "Cash it in, and you score its height if your partner played fair.",
    "Anyone can ride a side, and is paid if it is.",
    "Talk and lie freely. The best score wins.",
)

REVEALED = "Every card is shown at the end. Whispers and standing orders never are."

TWO_PLAYERS = (
    "Plots is best with three or more. With two, whoever gets ahead can refuse everything and "
    "cannot lose, so such a game is not rated."
)

RULES: tuple[Block, ...] = (
    Text(
        "Plots is Patrick Taylor's game of trust and cheating, for two to six players. The "
        "wording here is ours, and so are the rulings marked (ours)."
    ),
    Text(TWO_PLAYERS),
    Text(
        "Your colour and the order of play are drawn by lot. You hold 12 cards, unless the table "
        "chose otherwise. A played card never comes back (ours)."
    ),
    Heading("On your turn, do one thing"),
    Facts(
        (
            ("To propose a deal", "DEAL blue COOPERATE"),
            ("To propose another level", "RAISE 2 DISSENT"),
            ("To back one side", "RIDE 2 blue"),
            ("To propose cashing in", "REDEEM 2"),
            ("To do nothing (ours)", "PASS"),
        )
    ),
    Heading("Making and raising deals"),
    Items(
        (
            "You seal a stance with each proposal: COOPERATE or DISSENT. Your partner accepts with "
            "a sealed stance of their own, or declines.",
            "Each of you needs a card, and spends it only on acceptance. A declined proposal "
            "uses up your turn (ours).",
            "The table holds as many deals as there are players. You can still raise when it is "
            "full, and one pair may hold several deals.",
            "A raise covers the old cards, so either of you may change your mind.",
        )
    ),
    Facts(
        (
            ("To play fair", "ACCEPT COOPERATE"),
            ("To cheat", "ACCEPT DISSENT"),
            ("To refuse", "DECLINE"),
        )
    ),
    Heading("Backing a side"),
    Text(
        "A rider is a card beside one side of a deal. It needs nobody's consent. Every deal is "
        "open to you, even your own. Back one side or both, as high as you like."
    ),
    Heading("Cashing in"),
    Text(
        "A deal pays only when both parties agree to redeem it, with a plain ACCEPT. The two top "
        "cards are turned. You get the deal's height if your partner's card cooperates, whatever "
        "your own says. For a deal three high:"
    ),
    Grid(
        ("You", "Partner", "You get"),
        (
            ("cooperate", "cooperate", "3"),
            ("dissent", "cooperate", "3"),
            ("cooperate", "dissent", "0"),
            ("dissent", "dissent", "0"),
        ),
    ),
    Text(
        "A rider gets the height of their own stack if the side they backed was paid. The deal "
        "and its riders then leave the table."
    ),
    Heading("Talking"),
    Text("Talk is free, at any time, and no promise binds you."),
    Facts((("To whisper", "TELL blue <message>"), ("To speak to all", "SAY <message>"))),
    Heading("The end"),
    Items(
        (
            "The game ends when every player in a row has passed, or when two full rounds of turns "
            "go by with no card played and no deal redeemed (ours).",
            "A player with no other move passes at once. A missed deadline passes or declines.",
            "Unredeemed cards are worth nothing. The best score wins, and ties share the win.",
            f"With the option ties=break they do not (ours). {ties.RULE}",
            "Who proposed what, and the answer, are always public. Covered, declined and "
            "unredeemed cards stay secret until the end (ours).",
        )
    ),
    Heading("Playing together (ours)"),
    Items(
        (
            "With the option pace=together nobody waits for a turn. In each round you seal a "
            "sheet: an answer to each proposal made to you in the last round, and one move.",
            "Send it in one mail or a part at a time. You can change any part until the round "
            "closes, which it does when all sheets are in, or at the deadline.",
            "Redemptions come first, then raises, then new deals, and last the rides and new "
            "proposals. Who is first within a step moves on by one seat each round.",
            "Your proposal keeps a card back until it is answered, and what you accept takes cards "
            "before your move does.",
            "Two who propose the same deal, raise or redemption to each other in one round "
            "have agreed. It is made as that round closes, with the cards that they sealed.",
            "A move can fall through, such as a ride on a deal that is redeemed in that round. It "
            "then costs nothing, and your second choice is played if you gave one.",
            "The game ends when all pass with no proposal open, or after three rounds with no card "
            "played and no deal redeemed. Ties are broken, unless the table chose ties=share.",
        )
    ),
    Facts(
        (
            ("To answer one of several proposals", "ACCEPT COOPERATE FROM blue"),
            ("To give a second choice", "RIDE 2 blue ELSE DEAL red COOPERATE"),
        )
    ),
)


def describe(setup: Setup) -> list[str]:
    notes = []
    if setup.get("pace") == "together":
        notes.append("Everyone plays at once.")
    if setup.get("ties") == "break":
        notes.append("A tie goes to whoever cheated least.")
    return notes
