"""Setting a site up, and checking that it is set up well."""
