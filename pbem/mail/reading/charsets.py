"""Bytes in any charset become text that is safe to store, show and send on."""

import binascii
import codecs
import encodings
import re
from encodings.aliases import aliases

# Mail programs name a charset and then use its vendor's superset.
_SUPERSETS = {
    "latin_1": "cp1252",
    "iso8859_9": "cp1254",
    "iso8859_11": "cp874",
    "tis_620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
}
_OTHER_NAMES = {
    "iso_8859_8_i": "iso8859_8",
    "iso_8859_8_e": "iso8859_8",
    "iso_8859_6_i": "iso8859_6",
    "windows_874": "cp874",
    "windows_31j": "cp932",
    "windows_949": "cp949",
    "cp_850": "cp850",
}
# Python also has codecs that are no charsets, such as zlib and punycode.
_CHARSETS = {
    name
    for name in [*aliases.values(), "cp874", "koi8_u"]
    if not name.endswith("_codec") and name not in ("ascii", "rot_13", "mbcs")
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF16_LE: "utf_16",
    codecs.BOM_UTF16_BE: "utf_16",
}
_LINE_END = re.compile("[\r\x0b\x0c\x85\u2028\u2029]")
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
# The joiners U+200C and U+200D stay: Persian and emoji are spelt with them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffc\ufffe\uffff]"
)
# Normalising a long run of combining marks takes quadratic time, here or in the command parser.
_MARK_RUN = re.compile(r"(?:[^\w\s\0-\x7f]|[\uff9e\uff9f]){30,}+")
_NOT_PLAIN = re.compile(r"[^\t\n -~][^\t\n -~]*+")
_ENCODED_WORD = re.compile(r"=\?([^?\s]{1,40})\?([bqBQ])\?([^?]*+)\?=(?:\s+(?==\?))?")
_NOT_BASE64 = bytes(c for c in range(256) if not (bytes([c]).isalnum() or c in b"+/="))


def clean(text: str) -> str:
    """Without control characters, direction marks or odd spaces, and with plain line ends."""
    return _NOT_PLAIN.sub(_clean_run, text.replace("\r\n", "\n"))


def _clean_run(run: re.Match[str]) -> str:
    text = _UNSEEN.sub("", _ODD_SPACE.sub(" ", _LINE_END.sub("\n", run[0])))
    return _MARK_RUN.sub(lambda marks: marks[0][:200], text) if len(text) > 200 else text


def codec_for(charset: str) -> str | None:
    name = encodings.normalize_encoding(charset[:40].lower()).removeprefix("x_")
    name = _OTHER_NAMES.get(name) or aliases.get(name, name)
    return _SUPERSETS.get(name, name) if name in _CHARSETS else None


def decode(data: bytes, charset: str = "") -> str:
    """Trust a byte-order mark, then valid UTF-8, then the label."""
    codec = codec_for(charset) if charset else None
    for mark, marked in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(marked, "replace")
    # These write any letter in bytes that are also valid UTF-8.
    if codec and codec.startswith(("iso2022", "utf_7", "utf_16", "utf_32", "hz")):
        try:
            return data.decode(codec, "replace")
        except (UnicodeError, RuntimeError):  # The ISO 2022 codecs raise on some escapes.
            codec = None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(codec or "cp1252", "replace")


def from_base64(data: bytes) -> bytes:
    """Forgives stray characters, lost padding, and padding after each line."""
    pieces = data.translate(None, _NOT_BASE64).split(b"=", len(data) // 50 + 1)
    whole = (piece.replace(b"=", b"") for piece in pieces if piece)
    return b"".join(binascii.a2b_base64((p[:-1] if len(p) % 4 == 1 else p) + b"==") for p in whole)


def header_text(value: str) -> str:
    """A header's encoded words decoded, on one line."""

    def word(match: re.Match[str]) -> str:
        data = match[3].encode()
        data = from_base64(data) if match[2] in "bB" else binascii.a2b_qp(data, header=True)
        return decode(data, match[1].partition("*")[0])

    return " ".join(clean(_ENCODED_WORD.sub(word, value)).split())
