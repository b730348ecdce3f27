"""Setting a site up and looking after it."""
