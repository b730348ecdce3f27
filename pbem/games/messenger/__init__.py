"""Shoot The Messenger, by Leonard: haggling over lumber through bad translation."""

from pbem.games.messenger.game import Messenger

__all__ = ["Messenger"]
