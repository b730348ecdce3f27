"""Telling a sender why the body of their mail could not be read."""

from pbem.mail.parse.body import PGP_ENCRYPTED
from pbem.mail.parse.extras import is_file
from pbem.mail.parse.mime import Part

_ENCRYPTED = ("multipart/encrypted", "application/x-microsoft-rpmsg-message")
_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_TNEF = ("application/ms-tnef", "application/vnd.ms-tnef")
_TYPE_IT = "Please type your words in the mail itself."


def why_unreadable(mail: Part, *, has_text: bool) -> str | None:
    """The cause and the remedy, if what the sender wrote may be in a part that is not read."""
    parts = list(mail.walk())
    if any(part.media_type in _SMIME and _is_only_signed(part) for part in parts):
        return (
            "Your mail's text is packed inside its S/MIME signature, where I cannot read it. "
            "Please send it again unsigned, or signed as clear text."
        )
    if any(map(_is_encrypted, parts)):
        return "Your mail is encrypted, so I cannot read it. Please send it without encryption."
    if has_text:
        return None
    files = [part for part in parts if is_file(part)]
    if any(part.media_type in _TNEF or _name(part) == "winmail.dat" for part in files):
        return (
            "Your mail came in Outlook's Rich Text format (winmail.dat), which I cannot read. "
            "Please choose HTML or Plain Text under Format Text, and send it again."
        )
    if not files:
        return None
    if all(part.media_type.startswith("image/") for part in files):
        return f"I found only a picture in your mail, and I cannot read pictures. {_TYPE_IT}"
    return f"I found only an attachment in your mail, and I do not open attachments. {_TYPE_IT}"


def _is_only_signed(part: Part) -> bool:
    return part.parameters.get("smime-type", "").lower() == "signed-data"


def _is_encrypted(part: Part) -> bool:
    if part.media_type == "text/plain" and not part.is_attachment:
        return part.content[:200].lstrip().startswith(PGP_ENCRYPTED.encode())
    return part.media_type in (*_ENCRYPTED, *_SMIME)


def _name(part: Part) -> str:
    return part.parameters.get("name", "").lower()
