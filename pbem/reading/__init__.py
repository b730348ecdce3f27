"""Reading a person's reply. It knows no game's words, and its one rule is in `plan.py`."""
