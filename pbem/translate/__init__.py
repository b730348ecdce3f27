"""Machine translation with Argos packages. It knows no game and no mail."""
