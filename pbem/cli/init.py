"""`pbem init`: a few questions, or flags, and then a configuration."""

import re
import shlex
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pbem.cli.options import ConfigFile
from pbem.config import DEFAULT_FILE, check_settings, config_path, load_settings, read_secret
from pbem.errors import OperatorError
from pbem.kit.words import did_you_mean
from pbem.mail.auth.signing import Signer
from pbem.mail.transport.endpoint import verifying_context
from pbem.operate import setup
from pbem.operate.setup import DraftConfig, Provider
from pbem.translate.names import presets

Option = typer.Option

_SERVICES_FILE = Path("/etc/pbem/pbem.toml")  # as deploy/ has it
_START_SERVICE = "sudo systemctl enable --now pbem"


@dataclass(frozen=True)
class _Prompter:
    silent: bool

    def ask(
        self,
        flag: str,
        given: str | None,
        question: str,
        check: Callable[[str], str] = str.strip,
        default: str | None = None,
        secret: bool = False,
    ) -> str:
        """A flag wins. With nobody to ask, the default is taken."""
        terminal = sys.stdin.isatty()
        while given is None and not self.silent:
            try:
                typed = typer.prompt(
                    question, default, hide_input=secret and terminal, show_default=bool(default)
                )
                return check(typed)
            except typer.Abort:
                if terminal:
                    raise
                typer.echo()
                break
            except OperatorError as error:
                if not terminal:
                    raise
                typer.echo(error)
        answer = default if given is None else given
        if answer is None:
            raise OperatorError(f"{flag} is needed")
        return check(answer)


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
    file = config_path(config)
    setup.refuse_to_overwrite(file, force)
    prompter = _Prompter(yes)
    ask = prompter.ask

    preset = _choose_provider(prompter, provider)
    draft = DraftConfig(file, dict(preset.settings))
    values = draft.values
    address = ask("--address", address, "The address that players write to", _checked_address)
    values["address"] = address
    values["data_dir"] = str(data_dir.expanduser().absolute()) if data_dir else "pbem-data"
    if listen:
        values["listen"] = listen
    if not plus_addressing:
        values["plus_addressing"] = False
    if tls_ca_file:
        verifying_context(tls_ca_file)
        values["tls_ca_file"] = str(tls_ca_file.absolute())

    logs_in = not preset.own_domain or bool(password_file)
    urls = {"imap_url": imap_url, "smtp_url": smtp_url}
    if preset.own_domain and not imap_url:
        del urls["imap_url"]
    for key, given in urls.items():
        values[key] = ask(
            f"--{key.replace('_', '-')}",
            given or str(values.get(key, "")) or None,
            f"{key[:4].upper()} server (a host, or host:port)",
            partial(setup.server_url, key, user=address if logs_in else None),
        )
    if oauth_client_id or (preset.oauth and not preset.password):
        _set_up_oauth(prompter, draft, preset, oauth_client_id, oauth_client_secret_file)
    elif logs_in:
        flag = "--password-file"
        saved = read_secret(flag, password_file) if password_file else None
        password = ask(flag, saved, preset.password or "", partial(_non_empty, flag), secret=True)
        draft.add_secret(".password", password, *(f"{key[:4]}_password" for key in urls))

    question = "Your own address, to moderate by mail (optional)"
    values["moderators"] = ask("--moderators", moderators, question, _checked_moderators, "")
    domain = address.rpartition("@")[2]
    key_file = draft.add_dkim_key() if (preset.own_domain if dkim is None else dkim) else None
    if key_file and preset.own_domain:
        question = "This machine's name in DNS"
        mail_host = ask("--mail-host", mail_host, question, _checked_host, f"mail.{domain}")
    choices = [*presets(), "none"]
    question = f"Translation models to download for Shoot The Messenger ({', '.join(choices)})"
    usual = choices[0] if sys.stdin.isatty() and not yes else "none"
    models = ask("--models", models, question, partial(_one_of, "--models", choices), usual)
    question = "To serve web pages too, their address, such as games.example.org (optional)"
    if url := ask("--web-url", web_url, question, _checked_web_url, ""):
        values |= {"web": setup.pages_address(url), "web_url": url}

    typer.echo(f"\nWrote {', '.join(map(str, draft.write(force)))}.")
    if most := values.get("send_per_day"):
        typer.echo(f"It will send at most {most} mails a day. Match send_per_day to your plan.")
    if key_file:
        signer = Signer(domain, draft.check().dkim_selector, key_file)
        typer.echo("\nPublish these DNS records. If the domain has SPF or DMARC, edit that one.\n")
        typer.echo("\n".join(setup.dns_records(signer, mail_host)))
        if mail_host:
            typer.echo(
                f"\nPoint {mail_host} at this machine, and its reverse DNS back at the name."
            )
    if url.startswith("https:"):
        typer.echo(f"\nFor HTTPS at {url}, set up Caddy as docs/web.md shows.")
    _finish(draft, models)


def _choose_provider(prompter: _Prompter, given: str | None) -> Provider:
    known = setup.providers()
    menu = "".join(f"  {name:11}{each.title}\n" for name, each in known.items())
    question = f"{menu}Where does the server get its mail"
    return known[prompter.ask("--provider", given, question, partial(_one_of, "--provider", known))]


def _set_up_oauth(
    prompter: _Prompter,
    draft: DraftConfig,
    preset: Provider,
    client_id: str | None,
    secret_file: Path | None,
) -> None:
    if not preset.oauth:
        raise OperatorError(
            "--oauth-client-id goes with gmail or microsoft. For another provider, "
            "put the oauth_ keys into the configuration."
        )
    flag, question = "--oauth-client-id", "Client ID of the OAuth2 application you registered"
    client_id = prompter.ask(flag, client_id, question, partial(_non_empty, flag)).strip()
    draft.values |= preset.oauth_for(str(draft.values["address"])) | {"oauth_client_id": client_id}
    flag, question = "--oauth-client-secret-file", "Its client secret, if it has one"
    saved = read_secret(flag, secret_file) if secret_file else None
    if secret := prompter.ask(flag, saved, question, default="", secret=True):
        draft.add_secret(".oauth-secret", secret, "oauth_client_secret")


def _finish(draft: DraftConfig, models: str) -> None:
    steps = ["doctor", "serve"]
    if "oauth_client_id" in draft.values:
        steps.insert(0, "login")
    if models != "none":
        from pbem.cli.models import install_preset

        try:
            install_preset(load_settings(draft.file), models)
        except OperatorError as error:
            typer.echo(f"\nThe models were not installed: {error}")
            steps.insert(0, f"models install {models}")
    option = "" if draft.file == DEFAULT_FILE else f" --config {shlex.quote(str(draft.file))}"
    commands = [f"pbem {step}{option}" for step in steps]
    if draft.file == _SERVICES_FILE:
        commands = [*(f"sudo pbem {step}" for step in steps[:-1]), _START_SERVICE]
    typer.echo("\nNext:" + "".join(f"\n  {command}" for command in commands))


def _one_of(flag: str, choices: Collection[str], typed: str) -> str:
    choice = typed.strip().lower()
    if choice not in choices:
        hint = did_you_mean(choice, list(choices))
        raise OperatorError(f"{flag} must be one of {', '.join(choices)}.{hint}")
    return choice


def _non_empty(flag: str, typed: str) -> str:
    if not typed.strip():
        raise OperatorError(f"{flag} is empty")
    return typed


def _checked_address(typed: str) -> str:
    return check_settings({"address": _non_empty("--address", typed)}).address


def _checked_moderators(typed: str) -> str:
    return ", ".join(check_settings({"moderators": typed}).moderators)


def _checked_web_url(typed: str) -> str:
    if typed.strip().lower() in ("y", "yes"):
        raise OperatorError("--web-url must be an address, such as games.example.org")
    is_a_no = typed.strip().lower() in ("n", "no", "none", "off")
    return "" if is_a_no else check_settings({"web_url": typed}).web_url or ""


def _checked_host(typed: str) -> str:
    host = typed.strip().lower().removesuffix(".")
    if not re.fullmatch(r"([a-z0-9-]+\.)+[a-z][a-z0-9-]*", host):
        raise OperatorError("--mail-host must be a host name, such as mail.example.org")
    return host
