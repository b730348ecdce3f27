"""How the versions of the rules differ. A game keeps the version under which it began."""

from dataclasses import dataclass
from typing import Final

from pbem.games.messenger.words import JoinedWords, Words

VERSION: Final = 3


@dataclass(frozen=True)
class Edition:
    words: Words
    favours: str
    """The file that lists them. Only those in families give a translator a favour of her own."""
    rounds_of_intrigue: int


EDITIONS: Final = {
    1: Edition(JoinedWords(), "messenger/favours-2.toml", 1),
    2: Edition(Words(), "messenger/favours-2.toml", 1),
    3: Edition(Words(), "messenger/favours.toml", 2),
}
