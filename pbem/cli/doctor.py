"""`pbem doctor`. No check changes the site, and each login is tried only once if it fails."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from http import HTTPStatus
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

import typer
from imapclient.exceptions import IMAPClientError
from imapclient.imapclient import JUNK
from sqlalchemy.exc import DBAPIError

from pbem.cli.options import ConfigFile
from pbem.config import Settings, config_path, load_settings
from pbem.errors import OperatorError
from pbem.faults import explain
from pbem.health.status_file import running_processes
from pbem.kit import Facilities
from pbem.kit.registry import installed_games
from pbem.kit.words import count, listing
from pbem.mail.transport.endpoint import Account, describe, verifying_context
from pbem.mail.transport.imap_folder import Folder
from pbem.mail.transport.relay import Relay, RelayDown
from pbem.operate.dns_check import check_records
from pbem.operate.file_modes import check_files
from pbem.operate.finding import Finding, failed, ok, skipped, warning
from pbem.operate.probe import probe
from pbem.store.schema import revision_of, revisions
from pbem.translate.check import fault_in
from pbem.translate.installed import BrokenPackage, InstalledModels
from pbem.translate.names import presets
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import ENGLISH
from pbem.wiring.accounts import imap_account, smtp_account
from pbem.wiring.database import NoSiteError, existing_database

_PAGE_TIMEOUT, _PAGE_BYTES = 10, 100_000
_EDIT = "Edit the configuration, or write one with pbem init. docs/configuration.md has every key."
_EXPECTED_ERRORS = (OperatorError, RelayDown, OSError, UnicodeError, IMAPClientError, DBAPIError)
_COLOURS = {"ok": "green", "warning": "yellow", "FAILED": "red"}


def doctor(
    wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for the probe.")] = 60,
    config: ConfigFile = None,
) -> None:
    failures = 0
    for topic, (verdict, text, fix) in run_checks(config, wait):
        failures += verdict == "FAILED"
        typer.echo(f"{typer.style(f'{verdict:8}', fg=_COLOURS.get(verdict))} {topic}: {text}")
        if fix:
            typer.echo(f"{'':8} Fix: {fix}")
    typer.echo(f"\n{count(failures, 'check')} failed." if failures else "\nReady to serve.")
    raise typer.Exit(1 if failures else 0)


def run_checks(config: Path | None, timeout: float) -> Iterator[tuple[str, Finding]]:
    """Each finding under its topic, as soon as it is known."""
    try:
        settings = load_settings(config)
        settings.require_for_serving()
    except OperatorError as error:
        yield "configuration", failed(str(error), _EDIT)
        return
    file = config_path(config) if config_path(config).exists() else None
    for topic, findings, fix in _checks(settings, file, timeout, broken := set[str]()):
        try:
            yield from ((topic, finding) for finding in findings)
        except _EXPECTED_ERRORS as error:
            broken.add(topic)
            reason = explain(error) if isinstance(error, DBAPIError) else describe(error)
            yield topic, failed(reason, fix)


def _checks(
    settings: Settings, file: Path | None, timeout: float, broken: set[str]
) -> Iterator[tuple[str, Iterable[Finding], str]]:
    """Each topic with its findings, which are made as they are read, and the fix for an error."""
    owner, does_mail = "Run pbem as the user who owns data_dir.", "mail" in settings.duties
    yield "configuration", _configuration(settings, file), _EDIT
    yield "files", check_files(settings, file), owner
    fix = "Check data_dir and database_url. If it is damaged, restore a backup."
    yield "database", _database(settings), fix
    if does_mail and settings.imap_url:
        fix = "Compare imap_url and the login with what your provider gives for IMAP."
        yield "inbox", _inbox(settings), fix
    if does_mail:
        fix = "Compare smtp_url and the login with the relay's, and see that it runs."
        yield "relay", _relay(settings), fix
    fix = "Check dkim_key_file, and that this machine can look up names."
    yield "DNS", check_records(settings), fix
    if "translation" in settings.duties:
        yield "models", _models(settings), "Check models_dir."
    yield "games", _games(settings.data_dir), "Check who may read data_dir."
    yield "server", _server(settings.data_dir), owner
    if settings.web_url:
        fix = "Point the name at this machine, and set up Caddy as docs/web.md shows."
        yield "pages", _pages(settings, settings.web_url), fix
    if broken & {"inbox", "relay"}:
        yield "probe", [skipped("it needs the inbox and the relay")], ""
    elif does_mail:
        fix = "See that nothing else has the port in listen, and try again."
        yield "probe", probe(settings, timeout), fix


def _configuration(settings: Settings, file: Path | None) -> Iterator[Finding]:
    yield ok(f"{settings.address}, from {file or 'the environment'}")
    if not settings.moderators:
        yield warning("nobody is told by mail when something is stuck", "Set moderators.")
    if not settings.rate_limits:
        yield warning("rate_limits is off, so anyone can make the server send mail", "Set it on.")


def _database(settings: Settings) -> Iterator[Finding]:
    try:
        with existing_database(settings) as database, database.reading() as session:
            connection = session.connection()
            kind, schema = "SQLite" if database.is_sqlite else "PostgreSQL", revision_of(connection)
            if database.is_sqlite and (
                (found := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok"
            ):
                raise OperatorError(f"it is damaged ({' '.join(str(found).split())})")
    except NoSiteError:
        yield ok("there is none yet, and the first start makes it")
        return
    upgrade = "" if schema == revisions()[-1] else ". The next start backs it up and upgrades it"
    yield ok(f"{kind}, schema {schema}{upgrade}")


def _inbox(settings: Settings) -> Iterator[Finding]:
    account = imap_account(settings)
    try:
        with Folder(account) as folder:
            junk = folder.special_folder(JUNK) if settings.imap_junk else None
            if junk:
                folder.has_changed(junk)
    except _EXPECTED_ERRORS as error:
        raise OperatorError(account.explain(error)) from None
    about_junk = f"replies are taken from {junk} too" if junk else "no junk folder is read"
    yield ok(f"{_describe_connection(account)}; {about_junk}")


def _relay(settings: Settings) -> Iterator[Finding]:
    with closing(Relay(account := smtp_account(settings), settings.domain)) as relay:
        relay.check()
    yield ok(_describe_connection(account))


def _describe_connection(account: Account) -> str:
    """A connection elsewhere is made only under verified TLS, so having one proves it."""
    endpoint = account.endpoint
    way = "OAuth2" if account.access_token else "a password" if account.password else None
    login = f"logged in as {endpoint.user} with {way}" if way else "no login is set"
    verified = endpoint.implicit_tls or not endpoint.loopback
    safety = "TLS with a verified certificate" if verified else "TLS is optional on loopback"
    return f"{endpoint}, {safety}, {login}"


def _models(settings: Settings) -> Iterator[Finding]:
    installed = InstalledModels(settings.models_dir)
    for folder, found in installed.scan().items():
        if isinstance(found, BrokenPackage):
            yield failed(f"{folder} is broken: {found}", f"pbem models remove {folder.name}")
    if not (languages := sorted(installed.languages())):
        yield warning(
            f"there are none in {installed.folder}, so no table gets translation",
            f"pbem models install {next(iter(presets()))}",
        )
        return
    with closing(TranslatorProcess(installed.folder, settings.translation_memory_mb)) as translator:
        for code in languages:
            if fault := fault_in(translator, (ENGLISH, code, ENGLISH)):
                yield failed(fault, f"pbem models install --replace {code}")
            else:
                yield ok(f"plain sentences went to {code} and back")


def _games(folder: Path) -> Iterator[Finding]:
    games = installed_games()
    problems = [
        failed(problem, f"Mend that file, or take it out of {folder}.")
        for game in games.values()
        for problem in game.check_additions(Facilities(folder=folder))
    ]
    if lost := len(entry_points(group="pbem.games")) - len(games):
        problems.append(failed(f"{count(lost, 'game')} cannot be loaded", "Install it again."))
    yield from problems or [ok(listing(sorted(games)))]


def _server(folder: Path) -> Iterator[Finding]:
    processes = running_processes(folder)
    if not processes:
        yield skipped("it is not running on this machine")
    for process in processes:
        yield from [
            failed(f"{part}: {problem}", "If you have changed a setting since, restart the server.")
            for part, problem in process.problems.items()
        ] or [ok(f"running as process {process.pid}")]


def _pages(settings: Settings, url: str) -> Iterator[Finding]:
    is_running = bool(running_processes(settings.data_dir))
    if not is_running and url.startswith("http:"):
        yield skipped("the server is not running")
        return
    tls = verifying_context(settings.tls_ca_file)
    try:
        with urlopen(f"{url}/sign-in", timeout=_PAGE_TIMEOUT, context=tls) as page:
            is_ours = f"mailto:{settings.address}".encode() in page.read(_PAGE_BYTES)
    except HTTPError as error:
        if error.code != HTTPStatus.BAD_GATEWAY or is_running:
            raise OperatorError(f"{url} answers {error.code}, and not with our page") from None
        yield ok(f"{url} has a good certificate, and waits for the server to run")
        return
    except URLError as error:
        raise OperatorError(f"{url} cannot be reached: {error.reason}") from None
    if not is_ours:
        raise OperatorError(f"{url} shows another site")
    yield ok(f"{url} shows this site")
