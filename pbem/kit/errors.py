"""The one way to say no to a player."""


class Refusal(Exception):
    """Something a player asked for cannot be done.

    The message is mailed as it stands, so it says what would work and holds nobody else's secret.
    `line` is the typed line at fault, where it is known.
    """

    def __init__(self, message: str, line: str | None = None) -> None:
        super().__init__(message)
        self.line = line
