"""Fuzz the mail reader, the fresh-text finder and the verifier with atheris.

python -m benchmarks.fuzz_reader [-max_total_time=600] [other libFuzzer flags]
"""

import dataclasses
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

FORBIDDEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
FRAGMENTS = [
    text.encode()
    for text in (
        *("\n", "\r\n", "\n\n", "> ", "| ", "-- \n", "    ", "\0", "\u202e", "PASS", "TELL red "),
        *("From: ", "To: ", "Subject: ", "Message-ID: ", "References: ", "Return-Path: <>\n"),
        *("a@b.test", "<a@b.test>", "é@ü.test", "=?utf-7?q?+2AA-?=", "=?utf-8?b?", "?="),
        *("Content-Type: text/html\n", "Content-Type: text/plain; format=flowed; charset="),
        *("utf-16", "iso-2022-jp", "Content-Transfer-Encoding: base64\n", "\n--b\n", "\n--b--"),
        *("Content-Type: multipart/mixed; boundary=b\n", "Content-Type: message/delivery-status\n"),
        *("Action: failed\n", "Final-Recipient: rfc822;", "<blockquote>", "<pre>", "&#xD800;"),
        *("On 25 Dec 2026 at 9:41, ", " wrote:\n", "-----Original Message-----", "Sent: 2026\n"),
        *("DKIM-Signature: d=b.test; h=from:to:date:subject\n", "Date: 25 Dec 2026 09:41 +0000\n"),
        "Authentication-Results: mx; dmarc=pass header.from=b.test\n",
    )
]


def check(raw):
    from pbem.mail.auth.verification import Evidence
    from pbem.mail.parse.fresh_text import fresh_lines
    from pbem.mail.parse.quotes import repeats
    from tests.support.turn_mail import REUSABLE, SECRET, SENT, read

    incoming = read(raw)
    for name, value in dataclasses.asdict(incoming).items():
        for text in value if isinstance(value, tuple) else [value]:
            if isinstance(text, str):
                assert not FORBIDDEN.search(text), name
                assert "\n" not in text, name
    assert not (incoming.over_limit and incoming.lines)
    body = Counter("".join([*(text for text, _ in incoming.lines), *incoming.extras]))
    for lines in (fresh_lines(incoming), fresh_lines(incoming, SENT, REUSABLE)):
        found = "".join(line.text for line in lines)
        assert not FORBIDDEN.search(found)
        assert "\n" not in found
        assert Counter(filter(str.isalnum, found)) <= body  # nothing is made up or doubled
    repeats(incoming.text, [SECRET])
    evidence = Evidence(raw, incoming, "a@b.test", 1_798_200_000)
    evidence.by_receiver("mx")
    assert evidence.by_signature(lambda name, timeout: None).verdict == "unproved"


def main():
    import atheris

    with atheris.instrument_imports(include=["pbem"]):
        import pbem.mail.auth.verification
        import pbem.mail.parse.fresh_text
        import pbem.mail.parse.html  # noqa: F401
        from tests.support.replies import STYLES
        from tests.support.turn_mail import turn_mail

    seeds = Path(tempfile.mkdtemp(prefix="pbem-fuzz-"))
    for name, reply in STYLES.items():
        (seeds / name).write_bytes(reply(turn_mail(), "TELL red hi\nPASS", "ann@example.net"))
    words = seeds / "words.dict"
    words.write_text("".join('"' + "".join(f"\\x{b:02x}" for b in f) + '"\n' for f in FRAGMENTS))
    defaults = ["-max_total_time=600", "-timeout=5", f"-dict={words}", f"-artifact_prefix={seeds}/"]
    atheris.Setup([sys.argv[0], *defaults, str(seeds), *sys.argv[1:]], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
