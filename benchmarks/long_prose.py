"""The time that the reader takes on the longest prose that it reads, and on a tenth of that.

python -m benchmarks.long_prose
"""

import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from pbem.kit.command import LONGEST_TEXT
from pbem.reading.prose import MAX_PIECES, MAX_WORDS
from pbem.reading.reader import MOST_PROSE, read
from tests.support.first_attempts import Scenes

CHATTER = (
    "Sorry for the silence, work has been mad. I looked at the board last night and I still "
    "cannot tell what Bob is up to. Carla seems honest, but she would, wouldn't she? Anyway, I "
    "think I will play fair with Dev. We could start a new game once this one is over. "
)
COMMAND_WORDS = "Deal with Bob, cheat, raise 1 and ride on Dev, cash in, accept, no, 3 red bribe. "
SITUATIONS = ("turn-three-deals", "sheet", "whisper-offer", "favours", "draft", "lobby", "nothing")


def searched(words, share):
    """As much as is still searched for commands."""
    text = " ".join(islice(cycle(words.split()), int(MAX_WORDS * share * 0.9)))
    while sum(map(text.count, (",", ".", "?", " and ", " but "))) >= MAX_PIECES * share:
        text = text.rpartition(" ")[0]
    return text


def repeated(words, length):
    return (words * (length // len(words) + 1))[: int(length)].rpartition(" ")[0]


def texts(share):
    yield "one heading after another", repeated("Tell her hello. ", int(LONGEST_TEXT * share))
    for name, words in (("chatter", CHATTER), ("command words", COMMAND_WORDS)):
        yield f"prose of {name}", searched(words, share)
        yield f"a message of {name}", f"Tell Bob: {repeated(words, int(LONGEST_TEXT * share) - 20)}"
        yield f"an offer of {name}", f"I offer 3. {repeated(words, int(LONGEST_TEXT * share) - 20)}"
        yield f"the longest mail of {name}", repeated(words, int(MOST_PROSE * share))


def milliseconds(text, situation):
    times = []
    for _ in range(3):
        start = time.process_time()
        read([(text, "typed")], replace(situation))  # a copy, so that nothing is remembered
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main():
    with tempfile.TemporaryDirectory() as folder:
        scenes = Scenes(Path(folder))
        for (name, longest), (_, tenth) in zip(texts(1), texts(0.1), strict=True):
            situations = {each: scenes[each].reading_situation for each in SITUATIONS}
            times = {each: milliseconds(longest, situations[each]) for each in SITUATIONS}
            worst = max(times, key=times.get)
            short = milliseconds(tenth, situations[worst])
            print(f"{name}: at worst {times[worst]:.0f} ms ({worst}); a tenth of it {short:.1f} ms")


if __name__ == "__main__":
    main()
