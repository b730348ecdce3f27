"""Bytes to meaning and back, and the ways that mail comes and goes. It knows no game."""
