"""`pbem init`: a few questions, or flags, and then a configuration."""

import re
import shlex
import sys
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from pbem.cli.options import ConfigFile
from pbem.config import (
    DEFAULT_FILE,
    any_address,
    config_path,
    load_settings,
    own_address,
    public_url,
    read_secret,
)
from pbem.errors import OperatorError
from pbem.kit.words import did_you_mean
from pbem.mail.transport.endpoint import verifying_context
from pbem.operate import setup
from pbem.translate.names import pairs_named, presets
from pbem.wiring.accounts import signer

# These are as deploy/ has them.
_SERVICES_FILE = Path("/etc/pbem/pbem.toml")
_BEHIND_CADDY = "127.0.0.1:8080"
_START_SERVICE = "sudo systemctl enable --now pbem"


def init(
    provider: Annotated[
        str | None, Option(help="gmail, microsoft, fastmail, imap (any host) or postfix.")
    ] = None,
    address: Annotated[str | None, Option(help="The address that players write to.")] = None,
    moderators: Annotated[str | None, Option(help="Their addresses, with commas.")] = None,
    imap_url: Annotated[str | None, Option(help="The inbox: a host, or a URL.")] = None,
    smtp_url: Annotated[str | None, Option(help="The relay: a host, or a URL.")] = None,
    listen: Annotated[str | None, Option(help="Where to take mail: lmtp://127.0.0.1:2424.")] = None,
    password_file: Annotated[Path | None, Option(help="Holds the mailbox's password.")] = None,
    oauth_client_id: Annotated[str | None, Option(help="Sign in with OAuth2 instead.")] = None,
    oauth_client_secret_file: Annotated[Path | None, Option(help="Holds its secret.")] = None,
    tls_ca_file: Annotated[Path | None, Option(help="A further CA to trust.")] = None,
    plus_addressing: Annotated[bool, Option(help="The mailbox takes name+token@.")] = True,
    dkim: Annotated[bool | None, Option(help="Make a DKIM key. Default: for postfix.")] = None,
    mail_host: Annotated[str | None, Option(help="This machine's name, for the MX record.")] = None,
    web_url: Annotated[str | None, Option(help="Serve pages too, at this address.")] = None,
    data_dir: Annotated[Path | None, Option(help="Default: pbem-data, beside the file.")] = None,
    models: Annotated[str | None, Option(help="The preset to install, or none.")] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Ask nothing; take the defaults.")] = False,
    force: Annotated[bool, Option("--force", help="Replace an existing configuration.")] = False,
    config: ConfigFile = None,
) -> None:
    ask, known = partial(_ask, silent=yes), setup.providers()
    draft = setup.DraftConfig(config_path(config), force)
    values = draft.values

    menu = "".join(f"  {name:11}{each.title}\n" for name, each in known.items())
    question = f"{menu}Where does the server get its mail"
    preset = known[ask("--provider", provider, question, partial(_one_of, known))]
    address = ask("--address", address, "The address that players write to", own_address)
    values |= preset.settings | {"address": address}
    values["data_dir"] = str(data_dir.expanduser().absolute()) if data_dir else "pbem-data"
    if listen:
        values["listen"] = listen
    if not plus_addressing:
        values["plus_addressing"] = False
    if tls_ca_file:
        verifying_context(tls_ca_file)
        values["tls_ca_file"] = str(tls_ca_file.absolute())

    user = address if password_file or not preset.own_domain else None
    urls = {"imap": imap_url, "smtp": smtp_url}
    if preset.own_domain and not imap_url:
        del urls["imap"]
    for protocol, given in urls.items():
        key, question = f"{protocol}_url", f"{protocol.upper()} server (a host, or host:port)"
        check = partial(setup.server_url, protocol, user=user)
        values[key] = ask(f"--{protocol}-url", given or values.get(key), question, check)
    if oauth_client_id and not preset.oauth:
        raise OperatorError(
            "--oauth-client-id goes with gmail or microsoft. For another provider, "
            "put the oauth_ keys into the configuration."
        )
    if oauth_client_id or (preset.oauth and not preset.password):
        question = "Client ID of the OAuth2 application you registered"
        values["oauth_client_id"] = ask("--oauth-client-id", oauth_client_id, question)
        values |= preset.oauth_for(address)
        flag, question = "--oauth-client-secret-file", "Its client secret, if it has one"
        if secret := ask(flag, oauth_client_secret_file, question, default=""):
            draft.add_secret(".oauth-secret", secret, "oauth_client_secret")
    elif user:
        password = ask("--password-file", password_file, preset.password or "")
        draft.add_secret(".password", password, *(f"{protocol}_password" for protocol in urls))

    question = "Your own address, to moderate by mail (optional)"
    values["moderators"] = ask("--moderators", moderators, question, _checked_moderators, "")
    if preset.own_domain if dkim is None else dkim:
        draft.add_dkim_key()
        if preset.own_domain:
            question, usual = "This machine's name in DNS", f"mail.{address.rpartition('@')[2]}"
            mail_host = ask("--mail-host", mail_host, question, _checked_host, usual)
    choices = [*presets(), "none"]
    question = f"Translation models to download for Shoot The Messenger ({', '.join(choices)})"
    usual = choices[0] if sys.stdin.isatty() and not yes else "none"
    models = ask("--models", models, question, partial(_one_of, choices), usual)
    question = "To serve web pages too, their address, such as games.example.org (optional)"
    if url := ask("--web-url", web_url, question, _checked_web_url, ""):
        values["web"] = _BEHIND_CADDY if url.startswith("https:") else url.removeprefix("http://")
        values["web_url"] = url

    print(f"\nWrote {', '.join(map(str, draft.write()))}.")
    _finish(draft.file, mail_host, models)


def _ask(
    flag: str,
    given: object,
    question: str,
    check: Callable[[str], str] = str,
    default: str | None = None,
    *,
    silent: bool,
) -> str:
    """A flag wins. With nobody to ask, the default is taken. A file's flag is for a secret."""
    if isinstance(given, Path):
        return read_secret(flag, given)
    is_asked, terminal = given is None and not silent, sys.stdin.isatty()
    answer, hidden = default if given is None else given, terminal and flag.endswith("-file")
    while True:
        try:
            if is_asked:
                answer = typer.prompt(question, default, hidden, show_default=bool(default))
        except typer.Abort:
            if terminal:
                raise
            print()
        try:
            if not (typed := str(answer or "").strip()) and default is None:
                raise ValueError("is needed")
            return check(typed)
        except ValueError as error:
            if not (is_asked and terminal):
                raise OperatorError(f"{flag} {error}") from None
            print(f"That {error}")


def _finish(file: Path, mail_host: str | None, models: str) -> None:
    """Install the models, and say what is left to do."""
    settings = load_settings(file, environ={})
    if most := settings.send_per_day:
        print(f"It will send at most {most} mails a day. Match send_per_day to your plan.")
    if key := signer(settings):
        print("\nPublish these DNS records. If the domain has SPF or DMARC, edit that one.\n")
        print("\n".join(setup.dns_records(key, mail_host)))
        if mail_host:
            print(f"\nPoint {mail_host} at this machine, and its reverse DNS back at the name.")
    if str(settings.web_url).startswith("https:"):
        print(f"\nFor HTTPS at {settings.web_url}, set up Caddy as docs/web.md shows.")
    steps = ["login", "doctor"] if settings.oauth_client_id else ["doctor"]
    if models != "none":
        from pbem.cli.models import install_pairs

        try:
            install_pairs(load_settings(file), pairs_named([models]))
        except OperatorError as error:
            print(f"\nThe models were not installed: {error}")
            steps.insert(0, f"models install {models}")
    option = "" if file == DEFAULT_FILE else f" --config {shlex.quote(str(file))}"
    commands = [f"pbem {step}{option}" for step in (*steps, "serve")]
    if file == _SERVICES_FILE:
        commands = [*(f"sudo pbem {step}" for step in steps), _START_SERVICE]
    print("\nNext:", *commands, sep="\n  ")


def _one_of(choices: Collection[str], typed: str) -> str:
    if typed.lower() not in choices:
        raise ValueError(f"must be one of {', '.join(choices)}.{did_you_mean(typed, choices)}")
    return typed.lower()


def _checked_moderators(typed: str) -> str:
    return ", ".join(map(any_address, re.findall(r"[^\s,;]+", typed.lower())))


def _checked_web_url(typed: str) -> str:
    if typed.lower() in ("y", "yes"):
        raise ValueError("must be an address, such as games.example.org")
    return "" if typed.lower() in ("", "n", "no", "none", "off") else public_url(typed)


def _checked_host(typed: str) -> str:
    host = typed.lower().removesuffix(".")
    if not re.fullmatch(r"([a-z0-9-]+\.)+[a-z][a-z0-9-]*", host):
        raise ValueError("must be a host name, such as mail.example.org")
    return host
