"""Fuzz the reading of replies, and of answers to our questions, with atheris.

python -m benchmarks.fuzz_commands [-max_total_time=600] [other libFuzzer flags]
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

ORIGINS = {">": "marked", "-": "marked", "~": "withheld", "^": "skipped"}
EXTRAS = [
    "\n",
    ", ",
    ": ",
    " ELSE ",
    " and ",
    " both ",
    " otherwise ",
    "END",
    "<a@b.test>",
    "mailto:",
    "x=1",
    "#2",
    "\u200b",
]


def main():
    import atheris

    modules = ["pbem.kit", "pbem.reading", "pbem.referee.commands", "pbem.referee.dates"]
    with atheris.instrument_imports(include=modules):
        from pbem.kit import Refusal
        from pbem.reading.plan import why_ask
        from pbem.reading.reader import read
        from pbem.referee.commands.explanations import explain
        from pbem.referee.inbound.answers import in_listing_order, offers_a_meaning, read_answer
        from pbem.referee.outbound.question_mail import in_their_words
        from tests.support.first_attempts import ATTEMPTS, Scenes, attempts_in

    seeds = Path(tempfile.mkdtemp(prefix="pbem-fuzz-"))
    attempts = [
        attempt for file in sorted(ATTEMPTS.glob("*.toml")) for attempt in attempts_in(file)
    ]
    scenes = Scenes(Path(tempfile.mkdtemp(prefix="pbem-fuzz-sites-")))
    names = sorted({attempt["to"] for attempt in attempts} | {"favours", "whisper-turn"})
    situations = [scenes[name].reading_situation for name in names]

    def check(data):
        situation = situations[data[0] % len(names) if data else 0]
        text, plans = data[1:].decode(errors="ignore"), []
        lines = [(line, ORIGINS.get(line[:1], "typed")) for line in text.split("\n")]
        with suppress(Refusal):
            plans = read(lines, situation)
        if not plans:
            assert str(explain(text, situation))
        elif why_ask(plans):
            listed = [plan.moves for plan in in_listing_order(plans)]
            read_answer(text, listed, situation, takes_yes=offers_a_meaning(plans, situation))
        # What is held, ordered or logged is stored in its standard spelling.
        for move in (move for plan in plans for move in plan.moves):
            assert str(situation.grammar.parse(str(move))) == str(move)
            assert in_their_words(move, situation)

    words = set(EXTRAS)
    for number, attempt in enumerate(attempts):
        (seeds / str(number)).write_bytes(
            bytes([names.index(attempt["to"])]) + attempt["typed"].encode()
        )
    for index, situation in enumerate(situations):
        for number, command in enumerate(situation.grammar.commands):
            words.update(f"{word} " for word in command.example.split())
            if names[index] in ("nothing", "turn", "draft", "sheet"):
                (seeds / f"{index}-{number}").write_bytes(bytes([index]) + command.example.encode())
    dictionary = seeds / "words.dict"
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    flags = [
        "-max_total_time=600",
        "-timeout=5",
        f"-dict={dictionary}",
        f"-artifact_prefix={seeds}/",
    ]
    atheris.Setup([sys.argv[0], *flags, str(seeds), *sys.argv[1:]], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
