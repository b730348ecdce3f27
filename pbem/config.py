"""The settings: from `pbem.toml`, then from `PBEM_<KEY>` in the environment, which wins."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
)

from pbem.durations import DAY, read_duration
from pbem.errors import OperatorError
from pbem.files import read_text
from pbem.mail.addresses import normal_address
from pbem.mail.transport.endpoint import Endpoint

DEFAULT_FILE = Path("pbem.toml")
TOKEN_FILE = "oauth.json"
SECRETS = ("imap_password", "smtp_password", "database_url", "oauth_client_secret")
DUTIES = ("mail", "translation")
LONGEST_LOCAL_PART = 39  # of the 64 allowed; the rest is for "+" and a token


def _own_address(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]+@[A-Za-z0-9.-]+", value):
        raise ValueError("must be a plain address with no +, such as games@example.org")
    if value.index("@") > LONGEST_LOCAL_PART:
        raise ValueError(f"may have at most {LONGEST_LOCAL_PART} characters before the @")
    return value.lower()


def _list(value: object) -> object:
    items = re.split(r"[\s,;]+", value) if isinstance(value, str) else value
    return [str(item).lower() for item in items if item] if isinstance(items, list) else items


def _addresses(values: tuple[str, ...]) -> tuple[str, ...]:
    """Check addresses, and put them into the form of a mail's sender, with an ASCII domain."""
    for value in values:
        if not re.fullmatch(r"[^@\s<>]+@[^@\s<>]+", value):
            raise ValueError(f"must list addresses, and {value!r} is not one")
    return tuple(normal_address(value) or value for value in values)


def _senders(values: tuple[str, ...]) -> tuple[str, ...]:
    """Check a list that holds addresses, and domains written as `@example.org`."""
    whole = _addresses(tuple(f"anyone{value}" if value[0] == "@" else value for value in values))
    pairs = zip(values, whole, strict=True)
    return tuple(each.removeprefix("anyone") if typed[0] == "@" else each for typed, each in pairs)


def _duties(values: tuple[str, ...]) -> tuple[str, ...]:
    if not values or not set(values) <= set(DUTIES):
        raise ValueError(f"must list one or more of {', '.join(DUTIES)}")
    return values


def _duration(value: object) -> float:
    seconds = read_duration(str(value))
    if seconds is None:
        raise ValueError("must be a length of time, such as 90s, 10m, 12h or 3d")
    return seconds


def _url(*schemes: str) -> BeforeValidator:
    return BeforeValidator(lambda value: Endpoint.parse(str(value), *schemes))


def _host_and_port(value: object) -> Endpoint | None:
    if str(value).lower() in ("off", "false", "no"):
        return None
    if ":" not in str(value) and not str(value).isdigit():
        raise ValueError("must be off, or a host and port such as 127.0.0.1:8025")
    text = f"127.0.0.1:{value}" if str(value).isdigit() else str(value)
    return Endpoint.parse(text if "://" in text else f"http://{text}", "http")


def _public_url(value: str) -> str:
    """As a browser writes an origin."""
    site = Endpoint.parse(value if "://" in value else f"https://{value}", "https", "http")
    if site.path or site.user or not value.isascii():
        raise ValueError("must be a host's address in ASCII, such as https://games.example.org")
    if site.scheme == "http" and not site.loopback:
        raise ValueError("must begin with https://, unless it is on this machine")
    if site.scheme == "http" and f":{site.port}" not in value:
        site = replace(site, port=80)
    return str(site).removesuffix(":443" if site.scheme == "https" else ":80")


def _database_url(value: SecretStr) -> SecretStr:
    if not re.match(r"(sqlite|postgres|postgresql(\+psycopg)?)://", value.get_secret_value()):
        raise ValueError("must begin with postgresql:// or sqlite:///")
    return value


Listed = Annotated[tuple[str, ...], BeforeValidator(_list)]
Seconds = Annotated[float, BeforeValidator(_duration)]


class Settings(BaseModel):
    """Each key is described in docs/configuration.md."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    address: Annotated[str, AfterValidator(_own_address)] = ""
    site_name: str = "pbem"
    data_dir: Path = Path("pbem-data")
    database_url: Annotated[SecretStr, AfterValidator(_database_url)] | None = None
    duties: Annotated[Listed, AfterValidator(_duties)] = DUTIES
    http: Annotated[Endpoint | None, BeforeValidator(_host_and_port)] = None
    web: Annotated[Endpoint | None, BeforeValidator(_host_and_port)] = None
    web_url: Annotated[str, AfterValidator(_public_url)] | None = None
    keep_mail: Seconds = 30 * DAY

    imap_url: Annotated[Endpoint, _url("imaps", "imap")] | None = None
    imap_password: SecretStr | None = None
    imap_poll: Seconds = 60
    imap_delete: bool = False
    imap_junk: bool = True
    imap_clean: bool = True
    listen: Annotated[Endpoint, _url("smtp", "lmtp")] | None = None
    plus_addressing: bool = True
    trusted_receiver: str | None = None

    smtp_url: Annotated[Endpoint, _url("smtp", "smtps")] | None = None
    smtp_password: SecretStr | None = None
    send_per_minute: int = Field(0, ge=0)
    send_per_day: int = Field(0, ge=0)
    dkim_key_file: Path | None = None
    dkim_selector: str = "pbem"
    tls_ca_file: Path | None = None

    oauth_client_id: str | None = None
    oauth_client_secret: SecretStr | None = None
    oauth_authorize_url: str | None = None
    oauth_token_url: str | None = None
    oauth_scope: str | None = None

    moderators: Annotated[Listed, AfterValidator(_addresses)] = ()
    hosts: Annotated[Listed, AfterValidator(_senders)] = ()
    rate_limits: bool = True
    min_deadline: Seconds = 600
    talk_gap: Seconds = 3600

    models_dir: Path | None = None
    models_index: str | None = None
    translation_memory_mb: int | None = Field(None, ge=1)
    translation_idle: Seconds = 600

    def require(self, *keys: str) -> None:
        """Stop unless one of the keys is set."""
        if not any(getattr(self, key) for key in keys):
            raise OperatorError(
                f"{' or '.join(keys)} is not set. Put it in {DEFAULT_FILE}, set "
                f"PBEM_{keys[0].upper()}, or run pbem init."
            )

    def require_for_serving(self) -> None:
        self.require("address")
        if self.web:
            self.require("web_url")
        if "mail" in self.duties:
            self.require("imap_url", "listen")
            self.require("smtp_url")


KEYS = (*Settings.model_fields, *(f"{key}_file" for key in SECRETS))


def config_path(file: Path | None, environ: Mapping[str, str] = os.environ) -> Path:
    return file or Path(environ.get("PBEM_CONFIG") or DEFAULT_FILE)


def load_settings(file: Path | None = None, environ: Mapping[str, str] = os.environ) -> Settings:
    path, named = config_path(file, environ), file or environ.get("PBEM_CONFIG")
    from_file = _read_file(path) if named or path.exists() else {}
    from_environment = _read_environment(environ)
    # A secret's file that the environment overrides is not opened: it need not be there.
    overridden = {key.removesuffix("_file") for key in from_environment}
    kept = {k: v for k, v in from_file.items() if k.removesuffix("_file") not in overridden}
    return check_settings(_complete(kept, path.parent) | _complete(from_environment, Path()))


def check_settings(values: Mapping[str, Any]) -> Settings:
    trimmed = {k: v.strip() if isinstance(v, str) else v for k, v in values.items()}
    try:
        return Settings.model_validate({k: v for k, v in trimmed.items() if v != ""})
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
        raise OperatorError(f"{first['loc'][0]} {problem}") from None


def read_secret(name: str, path: Path) -> str:
    try:
        secret = read_text(path).strip()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "it is not UTF-8 text")
        raise OperatorError(f"{name} {path} cannot be read: {reason}") from None
    if not secret:
        raise OperatorError(f"{name} {path} is empty")
    return secret


def _read_environment(environ: Mapping[str, str]) -> dict[str, Any]:
    """Other programs may use the prefix too, so only a near miss is an error."""
    keys = {f"PBEM_{key.upper()}": key for key in KEYS}
    for name in environ:
        if name.startswith("PBEM_") and name not in keys and (guess := _closest_key(name[5:])):
            raise OperatorError(f"there is no setting {name}. Did you mean PBEM_{guess.upper()}?")
    return {key: environ[name].strip() for name, key in keys.items() if name in environ}


def _read_file(path: Path) -> dict[str, Any]:
    try:
        text = read_text(path)
        values = tomllib.loads(text)
    except OSError as error:
        raise OperatorError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise OperatorError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        named = re.match(r"\s*(\w+)\s*[=:]", line)
        advice = (
            "The line has a curly quote or a no-break space. Type it again."
            if re.search("[“”‘’\u00a0]", line)
            else 'Write each line as key = "value".'
        )
        key = f"{named[1]}: " if named else ""
        raise OperatorError(f"{path}: {key}{error}. {advice}") from None
    for key, value in values.items():
        if isinstance(value, dict):
            raise OperatorError(f"{path}: there are no sections. Take out [{key}].")
        if key not in KEYS:
            hint = f" Did you mean {guess}?" if (guess := _closest_key(key)) else ""
            raise OperatorError(f"{path}: there is no key {key!r}.{hint}")
    return values


def _closest_key(typed: str) -> str | None:
    from pbem.kit.words import closest  # every command reads the settings, and few need the kit

    return closest(typed, KEYS)


def _complete(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make paths relative to `folder`, and read the secrets that are given as files."""
    values = dict(values)
    for key, value in values.items():
        if key.endswith(("_dir", "_file")) and isinstance(value, str) and value:
            values[key] = folder / os.path.expanduser(value)  # noqa: PTH111 (Path's can raise)
    for key in SECRETS:
        if path := values.pop(f"{key}_file", None):
            if values.get(key):
                raise OperatorError(f"{key} and {key}_file are both set. Keep one.")
            values[key] = read_secret(f"{key}_file", Path(str(path)))
    return values
