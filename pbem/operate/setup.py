"""What `pbem init` writes: a short configuration, with its secrets in files beside it."""

import json
import re
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from pbem.config import Settings, check_settings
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


def server_url(key: str, typed: str, user: str | None) -> str:
    """A whole `imap_url` or `smtp_url` from a URL, a host, or a host and port."""
    protocol = key.removesuffix("_url")
    typed = typed.strip()
    schemes = (protocol, f"{protocol}s")
    try:
        endpoint = Endpoint.parse(typed if "://" in typed else f"{protocol}://{typed}", *schemes)
    except ValueError as error:
        raise OperatorError(f"{key} {error}") from None
    if endpoint.password:
        raise OperatorError(f"{key} must not hold the password. Give it with --password-file.")
    if "://" not in typed:
        if f":{endpoint.port}" not in typed:
            endpoint = replace(endpoint, port=993 if protocol == "imap" else 587)
        if endpoint.port in (465, 993):
            endpoint = replace(endpoint, scheme=f"{protocol}s")
    user = endpoint.user or user
    login = f"://{quote(user, safe='')}@" if user else "://"
    folder = f"/{quote(endpoint.path or 'INBOX')}" if protocol == "imap" else ""
    return str(endpoint).replace("://", login) + folder


def pages_address(web_url: str) -> str:
    """Where deploy/Caddyfile looks for them, unless they are for this machine alone."""
    if web_url.startswith("https:"):
        return "127.0.0.1:8080"
    return web_url.removeprefix("http://")


@dataclass
class DraftConfig:
    """A configuration that has yet to be written."""

    file: Path
    values: Values
    secrets: dict[Path, str] = field(default_factory=dict)

    def add_secret(self, suffix: str, secret: str, *keys: str) -> None:
        path = self.file.with_suffix(suffix)
        self.secrets[path] = secret.removesuffix("\n") + "\n"
        self.values |= {f"{key}_file": path.name for key in keys}

    def add_dkim_key(self) -> Path:
        """A key that is there already is kept, since DNS may publish it."""
        path = self.file.with_suffix(".dkim-key")
        if not path.exists():
            self.secrets[path] = generate_key()
        self.values["dkim_key_file"] = path.name
        return path

    def check(self) -> Settings:
        return check_settings({k: v for k, v in self.values.items() if not k.endswith("_file")})

    def write(self, overwrite: bool) -> list[Path]:
        """The configuration goes last, so that it never names a file that is missing."""
        self.check()
        if self.file in self.secrets:
            raise OperatorError(f"--config must end in .toml, not {self.file.suffix}")
        files = self.secrets | {self.file: self._text()}
        for path in files:
            refuse_to_overwrite(path, overwrite)
        with explain_os_error(f"cannot write to {self.file.parent}"):
            self.file.parent.mkdir(parents=True, exist_ok=True)
            for path, text in files.items():
                write_private(path, text)
            self.file.chmod(0o644)
        return list(files)

    def _text(self) -> str:
        # A JSON string, number or boolean is also one in TOML.
        return _HEADING + "".join(
            f"{key} = {json.dumps(self.values[key], ensure_ascii=False)}\n"
            for key in sorted(self.values)
        )


def refuse_to_overwrite(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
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
