"""DKIM signatures on outgoing mail.

dkimpy puts the mail into canonical form. The RSA step is OpenSSL's, since dkimpy's own is in pure
Python and not constant in time. Both are imported late: most sites leave signing to their relay.
"""

import hashlib
import re
import time
from base64 import b64encode
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING

from pbem.errors import OperatorError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

KEY_BITS = 2048
# Named once more than they occur, so that nobody can add another on the way.
_SEALED = (b"from", b"to", b"cc", b"reply-to", b"subject", b"date", b"content-type")
# Some relays replace the Message-ID.
_UNSIGNED = (b"message-id", b"dkim-signature", b"received", b"return-path")


class Signer:
    def __init__(self, domain: str, selector: str, key_file: Path) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*", selector):
            raise OperatorError("dkim_selector may have only letters, digits, dots and dashes")
        self.domain = domain
        self.selector = selector
        self._key = _load_key(key_file)

    @property
    def record_name(self) -> str:
        return f"{self.selector}._domainkey.{self.domain}"

    @property
    def record_value(self) -> str:
        """What the TXT record at `record_name` must hold."""
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        public = self._key.public_key().public_bytes(
            Encoding.DER, PublicFormat.SubjectPublicKeyInfo
        )
        return f"v=DKIM1; k=rsa; p={b64encode(public).decode()}"

    def sign(self, raw: bytes) -> bytes:
        """The mail, which has CRLF line ends, with a `DKIM-Signature` in front."""
        from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
        from cryptography.hazmat.primitives.hashes import SHA256
        from dkim import rfc822_parse, select_headers
        from dkim.canonicalization import Relaxed

        head, _, body = raw.partition(b"\r\n\r\n")
        headers = Relaxed.canonicalize_headers(rfc822_parse(head + b"\r\n\r\n")[0])
        names = [name for name, _ in headers if name not in _UNSIGNED] + list(_SEALED)
        body_hash = hashlib.sha256(Relaxed.canonicalize_body(body)).digest()
        listed = wrap(b": ".join(names).decode(), 72, break_on_hyphens=False)
        tags = "\r\n ".join(
            [
                " v=1; a=rsa-sha256; c=relaxed/relaxed;",
                f"d={self.domain}; s={self.selector}; t={int(time.time())};",
                "h=" + "\r\n ".join(listed).replace(": ", ":") + ";",
                f"bh={b64encode(body_hash).decode()};",
                "b=",
            ]
        ).encode()
        signed = select_headers(headers, names)
        signed += Relaxed.canonicalize_headers([(b"DKIM-Signature", tags)])
        text = b"".join(name + b":" + value for name, value in signed).removesuffix(b"\r\n")
        signature = b64encode(self._key.sign(text, PKCS1v15(), SHA256()))
        lines = (signature[start : start + 72] for start in range(0, len(signature), 72))
        return b"DKIM-Signature:" + tags + b"\r\n ".join(lines) + b"\r\n" + raw


def generate_key() -> str:
    """A new private key, as PEM."""
    from cryptography.hazmat.primitives import serialization as form
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, KEY_BITS)
    pem = key.private_bytes(
        form.Encoding.PEM, form.PrivateFormat.TraditionalOpenSSL, form.NoEncryption()
    )
    return pem.decode()


def _load_key(path: Path) -> "RSAPrivateKey":
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        key = load_pem_private_key(path.read_bytes(), password=None)
    except OSError as error:
        raise OperatorError(f"dkim_key_file {path} cannot be read: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise OperatorError(f"dkim_key_file {path} must be an RSA key in PEM, with no passphrase")
    return key
