"""Shoot The Messenger, by Leonard: haggling over lumber through bad translation."""

from pbem.games.messenger.decks import check_decks
from pbem.games.messenger.game import Messenger

__all__ = ["Messenger", "check_decks"]
