"""A person's settings and absences, and leaving the site."""

from pbem.durations import format_duration, read_duration
from pbem.kit import Move, Refusal
from pbem.kit.errors import Ambiguous
from pbem.kit.page import Text
from pbem.kit.words import listing
from pbem.referee.actor import Trust
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import WHY_UNPLACED, CommandContext
from pbem.referee.commands.leak_check import check_for_tokens
from pbem.referee.commands.person_names import check_name
from pbem.referee.commands.slots import split_off_bot
from pbem.referee.dates import format_time, read_date, read_zone, start_of_day
from pbem.referee.tables import deadlines, departures, play
from pbem.referee.tables.notice import reply_options
from pbem.referee.upkeep import erasure, sign_in
from pbem.store.models import Role

_NAMES_KEPT = 100
_MAIL = "(mail|mails|email|emails|e-mail|e-mails|messages)"
_AWAY = (
    "(away|offline|abroad|travelling|traveling|unavailable|gone|off)",
    "(on leave|on a trip|out of town|holiday|holidays|vacation)",
    "(hold|pause|stop) my (deadlines|clock|clocks)",
    "(not|without|no) [be|have] (around|online|available|internet|email|signal)",
)
_WITH_AWAY = ("work", "business", "heads up", "just so you know", "but", "(mark|set|put) me")
_DEADLINES_WAIT = (
    Text(
        f"Your deadlines wait for you, by at most {format_duration(deadlines.MAX_ABSENCE)} in any "
        "one game."
    ),
    reply_options(("To let a bot play instead", "AWAY BOT"), main=False),
)
_A_BOT_PLAYS = Text(
    "A bot plays for you wherever other people would have to wait. A game in which it makes most "
    "of your moves does not count for you."
)


@Scope.SETTINGS.command(
    "SET NAME <name>",
    "The name that others see",
    says=(
        "(call me|rename me [to|as]|i go by|be called|known as) <name>",
        "(my name (is|'s)|(change|set|update) my [display] name to) <name>",
    ),
    details=("from now on", "instead", "you can", "in the game"),
    means="Change your name to <name>",
)
def set_name(ctx: CommandContext, move: Move) -> None:
    name = check_name(move["name"], ctx.tx.site)
    check_for_tokens(ctx.tx.session, name)
    if ctx.person.name not in (None, name, *(earlier := ctx.person.earlier_names or [])):
        ctx.person.earlier_names = [*earlier, ctx.person.known_as][-_NAMES_KEPT:]
    ctx.person.name = name
    ctx.say(f'Your name is now "{name}".')
    for table, member in ctx.tx.memberships(ctx.person):
        if not table.started or member.name == name:
            continue
        if not table.has_game or table.game.fixed_names:
            ctx.say(f"At {table.row.name} you keep the name that you started with.")
        else:
            member.name = name
            if member.role == Role.SEATED:
                table.announce_deed(member, "has a new name")


@Scope.SETTINGS.command(
    "SET FORMAT <text|html>",
    "Plain mail, or with pictures and buttons",
    says=(f"(send|give) [me] [the|my] {_MAIL}", "prefer", "format"),
    suggests=(_MAIL, "(send|switch to|switch back to|change to)"),
    means="Send my mail as <text|html>",
    implied=True,
    details=("only", "from now on", "instead", "use", "get", "back"),
)
def set_format(ctx: CommandContext, move: Move) -> None:
    ctx.person.html = move["text|html"] == "html"
    ctx.say(f"Your mail now comes as {'HTML and text' if ctx.person.html else 'plain text'}.")


@Scope.SETTINGS.command(
    "SET UPDATES <key|all>",
    "Mail at key moments, or at every move",
    says=("(update|updates|notify|notifications|notified)", "keep me posted", "hear about"),
    suggests=(_MAIL,),
    implied=True,
    details=("send", "get", "only", "from now on", "happens", "about"),
)
def set_updates(ctx: CommandContext, move: Move) -> None:
    ctx.person.all_updates = move["key|all"] == "all"
    what = "every move" if ctx.person.all_updates else "your turns, talk and the main events"
    ctx.say(f"You now get mail for {what}.")


@Scope.SETTINGS.command(
    "SET TIMEZONE <zone>",
    "Your time zone",
    aliases="SET TIME ZONE",
    says=("((timezone|time zone) [is|to]|i (live|am based) in) <zone>", "(use|in|on) <zone> time"),
    details=("set", "change", "show", "times", "deadlines", "i am in <zone>", "use"),
    means="Show times as in <zone>",
)
def set_timezone(ctx: CommandContext, move: Move) -> None:
    try:
        zone = ctx.person.timezone = read_zone(move["zone"])
    except Ambiguous as doubt:
        raise Ambiguous(str(doubt), [f"{move.name} {zone}" for zone in doubt.readings]) from None
    ctx.person.chose_timezone = True
    ctx.say(f"Your time zone is now {zone}, where it is {format_time(ctx.tx.now, zone)}.")


@Scope.SETTINGS.command("SET JSON <on|off>", "Attach state.json, for programs")
def set_json(ctx: CommandContext, move: Move) -> None:
    ctx.person.wants_json = move["on|off"] == "on"
    ctx.say(f"The attachment state.json is now {move['on|off']}.")


@Scope.SETTINGS.command(
    "SET RECEIPTS <on|off>",
    "An answer to each mail that is carried out as typed",
    says=("(receipts|confirmations) [back] <on|off>", "<on|off> [the] (receipts|confirmations)"),
    suggests=("receipts",),
    details=("turn", "switch", "set", "again"),
)
def set_receipts(ctx: CommandContext, move: Move) -> None:
    ctx.person.receipts = move["on|off"] == "on"
    ctx.say(
        "Each of your mails now gets an answer."
        if ctx.person.receipts
        else "Exact commands that are carried out as typed now get no answer. You still get "
        "your turns, the news, and any question or refusal."
    )


@Scope.SETTINGS.command(
    "AWAY BOT",
    "Let a bot play for you during your absence",
    says=("[let|have] [a|the] (bot|robot|computer) [can] (play for me|stand in|take over|cover)",),
    details=("meanwhile", "in the meantime", "until then", "instead", "while i am away"),
)
def away_bot(ctx: CommandContext, move: Move) -> None:
    person = ctx.person
    if (person.away_until or 0) <= ctx.tx.now:
        raise Refusal("First say how long you are away, as in AWAY 5d BOT.")
    person.away_bot = True
    _set_absence(ctx, person.away_until, "away")
    # An AWAY in the same mail has just said otherwise.
    ctx.reply.blocks[:] = [block for block in ctx.reply.blocks if block not in _DEADLINES_WAIT]
    ctx.reply.blocks.append(_A_BOT_PLAYS)


@Scope.SETTINGS.command(
    "AWAY <time>",
    "Hold your deadlines for a while; add BOT to let one play for you instead",
    says=_AWAY,
    details=_WITH_AWAY,
    means="Be away for <time>",
)
def away(ctx: CommandContext, move: Move) -> None:
    time, with_bot = split_off_bot(move["time"])
    _go_away(ctx, ctx.tx.now + (read_duration(time) or 0), with_bot=with_bot)


@Scope.SETTINGS.command(
    "AWAY UNTIL <date>",
    "The same, until a day",
    aliases="AWAY TILL",
    says=(*_AWAY, "back [on] <date>"),
    details=(*_WITH_AWAY, "(until|till|til|untill|to) <date>"),
    means="Be away until <date>",
)
def away_until(ctx: CommandContext, move: Move) -> None:
    date, with_bot = split_off_bot(move["date"])
    first, *others = days = read_date(date, ctx.tx.now, ctx.person.timezone)
    if others:
        raise Ambiguous(
            f"That may be {listing([f'{day.day} {day:%B}' for day in days], 'or')}.",
            [f"AWAY UNTIL {day} BOT" if with_bot else f"AWAY UNTIL {day}" for day in days],
        )
    _go_away(ctx, start_of_day(first, ctx.person.timezone), with_bot=with_bot)


def _go_away(ctx: CommandContext, until: float, *, with_bot: bool) -> None:
    longest = format_duration(deadlines.MAX_ABSENCE)
    if not 0 < until - ctx.tx.now <= deadlines.MAX_ABSENCE:
        raise Refusal(f"An absence must end within the next {longest}. For example: AWAY 5d")
    ctx.person.away_bot = with_bot
    _set_absence(ctx, until, f"away for {format_duration(until - ctx.tx.now)}")
    ctx.say(f"You are away until {format_time(until, ctx.person.timezone)}. BACK ends it early.")
    ctx.reply.blocks += [_A_BOT_PLAYS] if with_bot else _DEADLINES_WAIT


@Scope.SETTINGS.command(
    "BACK",
    "End an absence, or take back the seats that UNSUBSCRIBE gave up",
    aliases="RESUBSCRIBE",
    outlives_a_restore=True,
    says=(
        "i am (back|home)",
        "(back|returned) from [my] (holiday|holidays|vacation|trip)",
        "[take|give me|get|have] my (seat|seats) back",
    ),
    details=("early", "already", "home"),
    suggests=("back",),
    means="Come back, and play for yourself again",
)
def back(ctx: CommandContext, move: Move) -> None:
    if (ctx.person.away_until or 0) > ctx.tx.now:
        _set_absence(ctx, None, "back")
    ctx.say("Welcome back. Your clocks are running.")
    seats = departures.reserved_seats(ctx.tx, ctx.person)
    if ctx.person.unsubscribed:
        ctx.person.unsubscribed = False
        ctx.say("You get our mail again.")
        if ctx.person.seats_held_until and not seats:
            ctx.say("Your seats are no longer kept for you. LIST shows the open tables.")
    ctx.person.seats_held_until = None
    for table, member in seats:
        departures.return_to_seat(ctx.tx, table, member)
        ctx.say(f"You have your seat at {table.row.name} back.")


def _set_absence(ctx: CommandContext, until: float | None, told: str) -> None:
    """The tables are told of it now, and mailed only once it holds them up."""
    is_news, ctx.person.away_until = until != ctx.person.away_until, until
    for table, member in ctx.tx.memberships(ctx.person):
        if table.started and member.role == Role.SEATED:
            if is_news:
                table.announce_deed(member, f"is {told}")
            play.open_decisions(table)
            deadlines.apply_absence(table, member)


@Scope.GENERAL.command(
    "UNSUBSCRIBE",
    "Stop all mail, and leave your games",
    in_footers=True,
    outlives_a_restore=True,
    plain_at=Position.KNOWN,
    says=(
        f"no more {_MAIL}",
        f"stop [(sending|mailing|emailing|writing) [me] [these] [{_MAIL}]]",
        "(remove|take) me (from|off) [this|the|your] [mailing] [list]",
        "leave me alone",
        "do not (write|email|mail|contact) [to] me",
    ),
    risk="grave",
)
def unsubscribe(ctx: CommandContext, move: Move) -> None:
    departures.unsubscribe(ctx.tx, ctx.person)
    ctx.reply.title = "You are unsubscribed"
    ctx.say(
        "You are unsubscribed, and have left any tables. We will only write in answer to your own "
        "mail. BACK starts your mail again, as does opening or joining a table."
    )


@Scope.GENERAL.command(
    "FORGET ME",
    "Erase your address and name",
    needs=Trust.SURE,
    must_be_last=True,
    outlives_a_restore=True,
    plain_at=Position.KNOWN,
    says=(
        "(delete|erase|remove) [all] my (data|account|address|details|information)",
        "(delete|erase) me",
    ),
    risk="grave",
)
def forget_me(ctx: CommandContext, move: Move) -> None:
    ctx.reply.erased_address, had_others = ctx.person.address, bool(ctx.person.aliases)
    erasure.forget(ctx.tx, ctx.person)
    ctx.reply.title = "You are forgotten"
    ctx.say(
        "Your address and name are erased, and you have left any tables. This is our last mail."
    )
    if had_others:
        ctx.say(
            "Your other addresses are erased too. If one has had a place at a table in its own "
            "right, send FORGET ME from there as well."
        )


@Scope.GENERAL.command("SIGN IN <browser>", "A code for the web page, if its form has sent none")
def sign_in_(ctx: CommandContext, move: Move) -> None:
    sign_in.ask_by_mail(ctx.tx, move["browser"], ctx.reply)


@Scope.GENERAL.command(
    "SIGN OUT",
    "Sign out of the web page, in every browser",
    aliases="LOG OUT",
    in_footers=True,
)
def sign_out(ctx: CommandContext, move: Move) -> None:
    sign_in.sign_out_everywhere(ctx.tx.session, ctx.person)
    ctx.say("You are signed out in every browser.")


@Scope.GENERAL.command("CONFIRM", "Carry out what we asked you to confirm", needs=Trust.NONE)
def confirm(ctx: CommandContext, move: Move) -> None:
    """Reached only when the mail answered holds nothing: see `MailReader`."""
    if why := ctx.actor.context.unplaced:
        raise Refusal(f"There is nothing to confirm. {WHY_UNPLACED[why]}")
    raise Refusal("There is nothing to confirm. Reply to the very mail that asked you to.")
