"""The usual talk commands. Every table has them before and after its game."""

from pbem.kit.command import Command
from pbem.kit.slots import Slot
from pbem.kit.wordings import Wordings

_EVERYONE = "(everyone|everybody|all|them all|the table|the group|all players)"
_OTHERS = f"({_EVERYONE} else|[all] [the] (others|other players)|the rest [of you])"
SAY = Command(
    "SAY",
    "Write to the whole table.",
    text="message",
    aliases=("BROADCAST",),
    wordings=Wordings(
        says=(
            f"(tell|say to|write to|message to|announce to) {_EVERYONE}",
            f"let {_EVERYONE} know",
            "[to] (everyone|everybody) :",
            "to (all|the table) :",
            "@ (all|everyone)",
        ),
        suggests=(f"(tell|say to) {_OTHERS}", f"[to] {_OTHERS} :"),
    ),
    answers=(),
    talk=True,
)


def tell(blank: str, reader: Slot) -> Command:
    return Command(
        f"TELL <{blank}...>",
        "Write in private to one or more players.",
        {blank: reader},
        text="message",
        aliases=("PRESS TO",),
        wordings=Wordings(
            says=(
                f"(tell|warn|whisper to|say to|write to|reply to|message to|msg|dm|pm) <{blank}>",
                f"(message|whisper) <{blank}> :",
                f"(let <{blank}> know|tell <{blank}> (privately|in private))",
                f"send [a|this] (message|note|whisper) to <{blank}>",
                f"send <{blank}> [a|this] (message|note)",
                f"[to|message for] <{blank}> :",
                f"@ <{blank}>",
                f"(private|privately|just|only) (to|for) <{blank}> [only]",
                f"[to|for] <{blank}> [,] (only|privately|in private) :",
            ),
            complaints=("(private|privately|psst|in confidence|between (us|you and me))",),
            suggests=(
                f"(ask|psst|message|whisper) <{blank}>",
                f"and <{blank}> that",
                f"forward (this|it) to <{blank}>",
                f"[dear] <{blank}> (,|-)",
            ),
        ),
        answers=(),
        talk=True,
    )
