"""Who may write to whom, apart from offers. No words cross the border untranslated."""

from pbem.games.messenger.commands import seat_in
from pbem.games.messenger.granting import check_words
from pbem.games.messenger.state import Player, Round, State
from pbem.kit import Move, Refusal, Route


def compatriot(round: Round, speaker: Player) -> Player | None:
    """Whom this player's TELL reaches, if anyone."""
    return next((p for p in _listeners(round, speaker) if p.country == speaker.country), None)


def colleague(round: Round, speaker: Player) -> Player | None:
    """Whom this player's ASIDE reaches, if anyone."""
    others = _listeners(round, speaker)
    return next((p for p in others if p.role == speaker.role == "translator"), None)


def route(state: State, speaker: Player, talk: Move) -> Route:
    round = state.round
    if state.over:
        raise Refusal("This game is over.")
    listener = compatriot(round, speaker)
    if listener is None:
        raise Refusal("With fewer than four playing, words travel only with an offer.")
    if talk.name == "ASIDE":
        translator = colleague(round, speaker)
        if translator is None:
            raise Refusal(f"An ASIDE is for translators. You can whisper to {listener.seat}.")
        check_words(round, speaker, "ASIDE", talk.text)
        return Route([translator.seat], state.rules.path_to(translator.country))
    if seat_in(talk, round, [listener]) != listener.seat:
        raise Refusal(f"You can whisper only to {listener.seat}, who is on your side.")
    return Route([listener.seat])


def _listeners(round: Round, speaker: Player) -> list[Player]:
    active = round.active
    return [p for p in active if p is not speaker] if len(active) == 4 and not round.ending else []
