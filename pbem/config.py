"""The settings: from `pbem.toml`, then from `PBEM_<KEY>` in the environment, which wins."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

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
from pbem.errors import OperatorError, explain_os_error
from pbem.files import read_text
from pbem.mail.addresses import normal_address
from pbem.mail.transport.endpoint import Endpoint

DEFAULT_FILE = Path("pbem.toml")
TOKEN_FILE = "oauth.json"
SECRETS = ("imap_password", "smtp_password", "database_url", "oauth_client_secret")
DUTIES = ("mail", "translation")
LONGEST_LOCAL_PART = 39  # of the 64 allowed; the rest is for "+" and a token


def own_address(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]+@[A-Za-z0-9.-]+", value):
        raise ValueError("must be a plain address with no +, such as games@example.org")
    if value.index("@") > LONGEST_LOCAL_PART:
        raise ValueError(f"may have at most {LONGEST_LOCAL_PART} characters before the @")
    return value.lower()


def _list(value: object) -> object:
    items = re.split(r"[\s,;]+", value) if isinstance(value, str) else value
    return [str(item).lower() for item in items if item] if isinstance(items, list) else items


def any_address(value: str) -> str:
    """In the form of a mail's sender, with an ASCII domain."""
    if not re.fullmatch(r"[^@\s<>]+@[^@\s<>]+", value):
        raise ValueError(f"must list addresses, and {value!r} is not one")
    return normal_address(value) or value


def _sender(value: str) -> str:
    """An address, or a domain written as `@example.org`."""
    stand_in = "anyone" if value.startswith("@") else ""
    return any_address(stand_in + value).removeprefix(stand_in)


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


def _secure(url: str) -> Endpoint:
    site = Endpoint.parse(url, "https", "http")
    if site.scheme == "http" and not site.loopback:
        raise ValueError("must begin with https://, unless it is on this machine")
    return site


def _provider_url(value: str) -> str:
    _secure(value.partition("?")[0])
    return value


def public_url(value: str) -> str:
    """As a browser writes an origin."""
    site = _secure(value if "://" in value else f"https://{value}")
    if site.path or site.user or not value.isascii():
        raise ValueError("must be a host's address in ASCII, such as https://games.example.org")
    if site.scheme == "http" and f":{site.port}" not in value:
        site = replace(site, port=80)
    return str(site).removesuffix(":443" if site.scheme == "https" else ":80")


def _database_url(value: SecretStr) -> SecretStr:
    if not re.match(r"(sqlite|postgres|postgresql(\+psycopg)?)://", value.get_secret_value()):
        raise ValueError("must begin with postgresql:// or sqlite:///")
    return value


_Item = TypeVar("_Item")
Listed = Annotated[tuple[_Item, ...], BeforeValidator(_list)]
Seconds = Annotated[float, BeforeValidator(_duration)]


class Settings(BaseModel):
    """Each key is described in docs/configuration.md."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    address: Annotated[str, AfterValidator(own_address)] = ""
    site_name: str = "pbem"
    data_dir: Path = Path("pbem-data")
    database_url: Annotated[SecretStr, AfterValidator(_database_url)] | None = None
    duties: Annotated[Listed[str], AfterValidator(_duties)] = DUTIES
    http: Annotated[Endpoint | None, BeforeValidator(_host_and_port)] = None
    web: Annotated[Endpoint | None, BeforeValidator(_host_and_port)] = None
    web_url: Annotated[str, AfterValidator(public_url)] | None = None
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
    oauth_authorize_url: Annotated[str, AfterValidator(_provider_url)] | None = None
    oauth_token_url: Annotated[str, AfterValidator(_provider_url)] | None = None
    oauth_scope: str | None = None

    moderators: Listed[Annotated[str, AfterValidator(any_address)]] = ()
    hosts: Listed[Annotated[str, AfterValidator(_sender)]] = ()
    rate_limits: bool = True
    min_deadline: Seconds = 600
    talk_gap: Seconds = 3600

    models_dir: Path | None = None
    models_index: str | None = None
    translation_memory_mb: int | None = Field(None, ge=1)
    translation_idle: Seconds = 600

    @property
    def domain(self) -> str:
        return self.address.rpartition("@")[2]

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
    values = given_values(file, environ)
    for key in SECRETS:
        if path := values.pop(f"{key}_file", None):
            if values.get(key):
                raise OperatorError(f"{key} and {key}_file are both set. Keep one.")
            values[key] = read_secret(f"{key}_file", Path(str(path)))
    return check_settings(values)


def given_values(file: Path | None, environ: Mapping[str, str] = os.environ) -> dict[str, Any]:
    """Unchecked, and with the secrets still in their files."""
    path, named = config_path(file, environ), file or environ.get("PBEM_CONFIG")
    from_file = read_config(path) if named or path.exists() else {}
    values: dict[str, Any] = {}
    for folder, source in (path.parent, from_file), (Path(), _read_environment(environ)):
        # A secret in either form overrides both, so a file that it replaces need not be there.
        overridden = {key.removesuffix("_file") for key in source}
        values = {k: v for k, v in values.items() if k.removesuffix("_file") not in overridden}
        for key, value in source.items():
            is_path = key.endswith(("_dir", "_file")) and isinstance(value, str) and value
            # Path.expanduser raises for an unknown user.
            values[key] = folder / os.path.expanduser(value) if is_path else value  # noqa: PTH111
    return values


def check_settings(values: Mapping[str, Any]) -> Settings:
    trimmed = {k: v.strip() if isinstance(v, str) else v for k, v in values.items()}
    try:
        return Settings.model_validate({k: v for k, v in trimmed.items() if v != ""})
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
        raise OperatorError(f"{first['loc'][0]} {problem}") from None


def read_secret(name: str, path: Path) -> str:
    if not (secret := _text_of(path, f"{name} {path}").strip()):
        raise OperatorError(f"{name} {path} is empty")
    return secret


def _text_of(path: Path, name: str) -> str:
    try:
        with explain_os_error(f"{name} cannot be read"):
            return read_text(path)
    except UnicodeError:
        raise OperatorError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _read_environment(environ: Mapping[str, str]) -> dict[str, Any]:
    """Other programs may use the prefix too, so only a near miss is an error."""
    keys = {f"PBEM_{key.upper()}": key for key in KEYS}
    for name in environ:
        if name.startswith("PBEM_") and name not in keys and (guess := _closest_key(name[5:])):
            raise OperatorError(f"there is no setting {name}. Did you mean PBEM_{guess.upper()}?")
    return {key: environ[name].strip() for name, key in keys.items() if name in environ}


def read_config(path: Path) -> dict[str, Any]:
    text = _text_of(path, str(path))
    try:
        values = tomllib.loads(text)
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
