"""Heats and a final, on ordinary tables. `hooks.py` lists all that ties them to the referee."""
