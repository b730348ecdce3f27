"""The steps by which `pbem.mail.reader` turns bytes into freshly typed text."""
