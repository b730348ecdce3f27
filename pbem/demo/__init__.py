"""The real daemon inside a small mail system of its own, all on loopback."""
