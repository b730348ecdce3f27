"""How much mail we will read. Each limit is well above what people send."""

MAX_MAIL_BYTES = 35_000_000
"""Two 10 MB photos in base64, with room to spare."""
MAX_MAIL_LINES = 600_000
"""Enough for the largest mail in base64. The parser's time and memory grow with each line."""
MAX_HEADER_BYTES = 256_000
"""The headers of a mail and of all its parts together."""
MAX_HEADER_FIELDS = 1_000
MAX_PARTS = 200
MAX_MIME_DEPTH = 12
MAX_TEXT_BYTES = 1_000_000
"""The text or HTML that is read, quotes included and embedded pictures left out."""
MAX_TEXT_LINES = 10_000
MAX_HTML_TAGS = 20_000


class OverLimit(Exception):
    """A mail broke a limit. The message is a sentence for its sender."""


def check(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise OverLimit(f"Your mail has more than {limit:,} {things}, so it was not read.")
