"""Proving who sent a mail, and who we are: DKIM and DMARC."""
