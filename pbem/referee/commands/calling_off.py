"""Ending a game early, because everyone wants to."""

from pbem.durations import DAY
from pbem.kit import Move, Refusal
from pbem.kit.words import listing
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.tables import play
from pbem.store.counters import increment

_VOTE_LASTS = 7 * DAY


@Scope.TABLE.command(
    "CALL OFF",
    "Vote to end the game unrated; it takes every person's vote",
    plain_at=Position.PLAYING,
    answers_at=Position.VOTING,
    says=(
        "call ((it|this|this one|(the|this) game|the whole thing) off|it (a day|quits|a night))",
        "(cancel|scrap|abandon|abort|end|stop) (the|this) [whole] game",
    ),
    details=(
        "(game|table|vote|agree|here|early|too|just)",
        "[i think] we should",
        "(shall|should|can|could) we",
    ),
    means="Vote to call the game off",
    answer="yes",
    risk="grave",
)
def call_off(ctx: CommandContext, move: Move) -> None:
    table, member = ctx.seat()
    if table.row.tournament_id:
        raise Refusal("A tournament's game cannot be called off, as others depend on its result.")
    voters, member.calls_off_until = play.calling_off(table), table.now + _VOTE_LASTS
    undecided = play.playing_on(table)
    if member not in voters:
        table.announce_deed(member, "voted to call the game off", is_a_headline=not voters)
    # Only once a day, so that voting and withdrawing cannot flood the table.
    if not voters and increment(ctx.tx.session, f"vote {member.id}", table.now, DAY) == 1:
        table.notify(undecided)
    if undecided:
        names = listing([ctx.name_of(each) for each in undecided])
        ctx.say(f"You voted to call the game off. Now it is up to {names}.")
        ctx.reply.suggest("To take your vote back", "PLAY ON")


@Scope.TABLE.command(
    "PLAY ON",
    "Take that vote back",
    is_an_aside=True,
    plain_at=Position.PLAYING,
    answers_at=Position.VOTING,
    says=("(withdraw|cancel|retract|take back) my vote", "take my vote back"),
    suggests=("keep playing",),
    details=("after all", "[i] changed my mind"),
    means="Play on, and not call the game off",
    answer="no",
)
def play_on(ctx: CommandContext, move: Move) -> None:
    table, member = ctx.seat()
    if member in play.calling_off(table):
        member.calls_off_until = None
        table.announce_deed(member, "took back the vote to call the game off")
    ctx.say("The game goes on. It cannot be called off without your vote.")
