"""Fuzz the command parser with atheris.

python -m benchmarks.fuzz_commands [-max_total_time=600] [other libFuzzer flags]
"""

import sys
import tempfile
from pathlib import Path

EXTRAS = [
    "\n",
    ", ",
    ": ",
    " ELSE ",
    " and ",
    "END",
    "<a@b.test>",
    "mailto:",
    "x=1",
    "#2",
    "\u200b",
]


def main():
    import atheris

    with atheris.instrument_imports(include=["pbem.kit", "pbem.referee.vocabulary"]):
        from pbem.kit import Refusal
        from pbem.kit.registry import installed_games
        from pbem.kit.script import read_script
        from pbem.referee.commands.catalogue import catalogue
        from pbem.referee.site import Site

    site = Site("games@example.org", installed_games())
    tables = [catalogue(site, game, started=bool(game)) for game in (None, *site.games.values())]

    def check(data):
        known = tables[data[0] % len(tables)] if data else tables[0]
        try:
            script = read_script([data[1:].decode(errors="ignore")], known.grammar, known.elsewhere)
        except Refusal:
            return
        # What is held for a CONFIRM, ordered or logged is stored in its standard spelling.
        for move in script.moves:
            assert str(known.grammar.parse(str(move))) == str(move)

    seeds = Path(tempfile.mkdtemp(prefix="pbem-fuzz-"))
    words = set(EXTRAS)
    for index, known in enumerate(tables):
        for number, command in enumerate(known.grammar.commands):
            (seeds / f"{index}-{number}").write_bytes(bytes([index]) + command.example.encode())
            words.update(f"{word} " for word in command.example.split())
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
