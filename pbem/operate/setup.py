"""What `pbem init` writes: a short configuration, with its secrets in files beside it."""

import json
import re
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from pbem.config import check_settings
from pbem.errors import OperatorError, explain_os_error
from pbem.files import write_private
from pbem.mail.auth.signing import Signer, generate_key
from pbem.mail.transport.endpoint import Endpoint
from pbem.resources import DATA

Values = dict[str, str | int | bool]

TXT_PIECE = 255  # the longest string in a DNS record

_HEADING = """\
# Settings for pbem. docs/configuration.md explains them all, and `pbem doctor` checks them.
# Paths are relative to this file. PBEM_<KEY> in the environment wins over it.
"""


@dataclass(frozen=True)
class Provider:
    title: str
    settings: Values
    password: str | None = None
    oauth: dict[str, str] = field(default_factory=dict)
    own_domain: bool = False
    personal_domains: str = ""

    def oauth_for(self, address: str) -> dict[str, str]:
        """Microsoft's `common` refuses an application of one tenant, which is the usual kind."""
        domain = address.rpartition("@")[2]
        tenant = "common" if re.fullmatch(self.personal_domains, domain) else domain
        return {key: value.format(tenant=tenant) for key, value in self.oauth.items()}


def providers() -> dict[str, Provider]:
    found = tomllib.loads((DATA / "providers.toml").read_text(encoding="utf-8"))
    return {name: Provider(**entry) for name, entry in found.items()}


def server_url(protocol: str, typed: str, user: str | None) -> str:
    """A whole `imap` or `smtp` URL from a URL, a host, or a host and port. Raises `ValueError`."""
    url = typed if "://" in typed else f"{protocol}://{typed.strip()}"
    endpoint = Endpoint.parse(url, protocol, f"{protocol}s")
    if endpoint.password:
        raise ValueError("must not hold the password. Give it with --password-file.")
    if "://" not in typed:
        if f":{endpoint.port}" not in typed:
            endpoint = replace(endpoint, port=993 if protocol == "imap" else 587)
        if endpoint.port in (465, 993):
            endpoint = replace(endpoint, scheme=f"{protocol}s")
    user = endpoint.user or user
    login = f"://{quote(user, safe='')}@" if user else "://"
    folder = f"/{quote(endpoint.path or 'INBOX')}" if protocol == "imap" else ""
    return str(endpoint).replace("://", login) + folder


class DraftConfig:
    """A configuration that has yet to be written."""

    def __init__(self, file: Path, overwrite: bool) -> None:
        self.file = file
        self.values: Values = {}
        self._overwrite = overwrite
        self._secrets: dict[Path, str] = {}
        self._refuse_to_overwrite(file)

    def add_secret(self, suffix: str, secret: str, *keys: str) -> None:
        if (path := self.file.with_suffix(suffix)) == self.file:
            raise OperatorError(f"--config must end in .toml, not {suffix}")
        self._refuse_to_overwrite(path)
        self._secrets[path] = secret.removesuffix("\n") + "\n"
        self.values |= {f"{key}_file": path.name for key in keys}

    def add_dkim_key(self) -> None:
        """A key that is there already is kept, since DNS may publish it."""
        if not (path := self.file.with_suffix(".dkim-key")).exists():
            self.add_secret(path.suffix, generate_key())
        self.values["dkim_key_file"] = path.name

    def write(self) -> list[Path]:
        """The configuration goes last, so that it never names a file that is missing."""
        check_settings({k: v for k, v in self.values.items() if not k.endswith("_file")})
        # A JSON string, number or boolean is also one in TOML.
        lines = (f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in self.values.items())
        files = self._secrets | {self.file: _HEADING + "".join(sorted(lines))}
        with explain_os_error(f"cannot write to {self.file.parent}"):
            self.file.parent.mkdir(parents=True, exist_ok=True)
            for path, text in files.items():
                write_private(path, text)
            self.file.chmod(0o644)
        return list(files)

    def _refuse_to_overwrite(self, path: Path) -> None:
        if path.exists() and not self._overwrite:
            raise OperatorError(f"{path} is already there. Edit it, or give --force to replace it.")


def dns_records(signer: Signer, mail_host: str | None) -> list[str]:
    """As lines of a zone file. With no `mail_host`, MX and SPF are the provider's business."""
    value = signer.record_value
    pieces = (value[start : start + TXT_PIECE] for start in range(0, len(value), TXT_PIECE))
    records = [
        f"{signer.record_name}. IN TXT " + " ".join(f'"{piece}"' for piece in pieces),
        f'_dmarc.{signer.domain}. IN TXT "v=DMARC1; p=quarantine"',
    ]
    if mail_host:
        records[:0] = [
            f"{signer.domain}. IN MX 10 {mail_host}.",
            f'{signer.domain}. IN TXT "v=spf1 mx ~all"',
        ]
    return records
