"""The built-in games. They register through the same entry point as any other."""
