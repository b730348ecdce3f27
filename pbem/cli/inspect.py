"""`pbem inspect`: show how mail files are read, and why."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
import webencodings
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pbem.mail.limits import MAX_MAIL_BYTES
from pbem.mail.message import Delivery, IncomingMail
from pbem.mail.parse.reader import read_mail

_SHOWN_AS = {"separated": "signature", "notice": "signature", "unmarked": "quote"}
_STYLES = {"fresh": "bold green", "quote": "dim", "attribution": "cyan", "signature": "yellow"}


def inspect(
    files: Annotated[list[str], typer.Argument(help="Mail files (.eml), or - for standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON line for each file.")] = False,
) -> None:
    console, failed = Console(highlight=False), False
    for file in files:
        try:
            incoming = read_mail(_load(file))
        except OSError as error:
            print(f"pbem: cannot read {file}: {error.strerror}", file=sys.stderr)
            failed = True
            continue
        if as_json:
            record = {"file": file, "kind": incoming.kind, "text": incoming.text}
            limit = {"over_limit": incoming.over_limit} if incoming.over_limit else {}
            print(json.dumps(record | limit))
        else:
            console.print(_explanation(file, incoming), "")
    if failed:
        raise typer.Exit(1)


def _load(file: str) -> Delivery:
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
        raw = stream.read(MAX_MAIL_BYTES + 1)
    # An editor may have saved it with a byte-order mark. Without one, the bytes stay as they are.
    try:
        text, _ = webencodings.decode(raw, "utf-8", errors="surrogateescape")
    except UnicodeError:
        raise OSError(0, "it is not valid UTF-16") from None
    raw = text.encode(errors="surrogateescape")
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    if not raw.strip():
        raise OSError(0, "it is empty")
    return Delivery(raw.lstrip(), len(raw))


def _explanation(file: str, incoming: IncomingMail) -> Table:
    facts = {
        "File": file.encode(errors="replace").decode(),
        "Kind": f"{incoming.kind}, because {incoming.reason}" if incoming.reason else incoming.kind,
        "From": incoming.sender or "no single usable address, so it cannot be answered",
        "To": ", ".join(incoming.recipients),
        "Subject": incoming.subject,
        "Answers": "".join(incoming.references[:1]),
        "No mailbox": ", ".join(incoming.failed),
        "Refused": incoming.refusal,
        "Returned": " ".join(incoming.returned),
        "Over a limit": incoming.over_limit,
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in facts.items():
        if value:
            table.add_row(Text(name, "bold"), Text(value))
    table.add_row()
    for line, shape in incoming.lines:
        if line:
            kind = _SHOWN_AS.get(shape, shape)
            table.add_row(kind, Text(line), style=_STYLES[kind])
    return table
