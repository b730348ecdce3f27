"""A play-by-email game server."""
