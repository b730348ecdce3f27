"""What each command does. It knows no game by name."""
