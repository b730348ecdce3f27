"""The doctor's checks. None changes the site, and each login is tried only once if it fails."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from http import HTTPStatus
from importlib.metadata import entry_points
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from imapclient.exceptions import IMAPClientError
from imapclient.imapclient import JUNK
from sqlalchemy.exc import DBAPIError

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
from pbem.operate.dns_check import Lookup, check_records, look_up
from pbem.operate.file_modes import check_files
from pbem.operate.finding import Finding, Verdict, failed, ok, skipped, warning
from pbem.operate.probe import probe
from pbem.store.schema import revision_of, revisions
from pbem.translate.check import fault_in
from pbem.translate.installed import BrokenPackage, InstalledModels
from pbem.translate.names import presets
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import ENGLISH
from pbem.wiring.accounts import imap_account, signer, smtp_account
from pbem.wiring.database import NoSiteError, existing_database

_LOW_DISK = 200 << 20
_PAGE_TIMEOUT, _PAGE_BYTES = 10, 100_000
_EDIT = "Edit the configuration, or write one with pbem init. docs/configuration.md has every key."
_EXPECTED_ERRORS = (OperatorError, RelayDown, OSError, UnicodeError, IMAPClientError, DBAPIError)


@dataclass
class _Context:
    settings: Settings
    config: Path | None
    timeout: float
    lookup: Lookup
    failures: set[str] = field(default_factory=set)


def run_checks(
    config: Path | None, timeout: float, lookup: Lookup = look_up
) -> Iterator[tuple[str, Finding]]:
    """Each finding under its topic, as soon as it is known."""
    try:
        settings = load_settings(config)
    except OperatorError as error:
        yield "configuration", failed(str(error), _EDIT)
        return
    file = config_path(config)
    context = _Context(settings, file if file.exists() else None, timeout, lookup)
    for topic, check, usual_fix in _CHECKS:
        for finding in _findings(check, context, usual_fix):
            if finding.verdict == Verdict.FAILED:
                context.failures.add(topic)
            yield topic, finding
        if "configuration" in context.failures:
            return


def _findings(check: "_Check", context: _Context, usual_fix: str) -> Iterator[Finding]:
    try:
        yield from check(context)
    except _EXPECTED_ERRORS as error:
        yield failed(
            explain(error) if isinstance(error, DBAPIError) else describe(error), usual_fix
        )


def _configuration(context: _Context) -> Iterator[Finding]:
    settings = context.settings
    settings.require_for_serving()
    yield ok(f"{settings.address}, from {context.config or 'the environment'}")
    if not settings.moderators:
        yield warning("nobody is told by mail when something is stuck", "Set moderators.")
    if not settings.rate_limits:
        yield warning("rate_limits is off, so anyone can make the server send mail", "Set it on.")


def _files(context: _Context) -> Iterator[Finding]:
    yield from check_files(context.settings, context.config)
    folder = context.settings.data_dir
    if folder.is_dir() and (free := shutil.disk_usage(folder).free) < _LOW_DISK:
        yield warning(f"only {free >> 20} MB are free in {folder}", "Make room on that disk.")


def _database(context: _Context) -> Iterator[Finding]:
    try:
        with existing_database(context.settings) as database, database.reading() as session:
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


def _inbox(context: _Context) -> Iterator[Finding]:
    if context.settings.imap_url and "mail" in context.settings.duties:
        account = imap_account(context.settings)
        try:
            with Folder(account) as folder:
                junk = folder.special_folder(JUNK) if context.settings.imap_junk else None
                if junk:
                    folder.has_changed(junk)
        except _EXPECTED_ERRORS as error:
            raise OperatorError(account.explain(error)) from None
        about_junk = f"replies are taken from {junk} too" if junk else "no junk folder is read"
        yield ok(f"{_describe_connection(account)}; {about_junk}")


def _relay(context: _Context) -> Iterator[Finding]:
    if "mail" in context.settings.duties:
        account = smtp_account(context.settings)
        with closing(Relay(account, context.settings.address.rpartition("@")[2])) as relay:
            relay.check()
        yield ok(_describe_connection(account))


def _describe_connection(account: Account) -> str:
    """A connection elsewhere is made only under verified TLS, so having one proves it."""
    endpoint = account.endpoint
    way = "OAuth2" if account.access_token else "a password" if account.password else None
    login = f"logged in as {endpoint.user} with {way}" if way else "no login is set"
    verified = endpoint.implicit_tls or not endpoint.loopback
    safety = (
        "TLS with a verified certificate" if verified else "on this machine, so TLS is optional"
    )
    return f"{endpoint}, {safety}, {login}"


def _dns(context: _Context) -> Iterator[Finding]:
    settings = context.settings
    if key := signer(settings):
        own_server = bool(settings.listen and settings.smtp_url and settings.smtp_url.loopback)
        yield from check_records(key, own_server, context.lookup)
    else:
        yield skipped("dkim_key_file is not set, so the records are your provider's business")


def _models(context: _Context) -> Iterator[Finding]:
    settings = context.settings
    if "translation" not in settings.duties:
        return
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
    translator = TranslatorProcess(
        installed.folder, settings.translation_memory_mb, settings.translation_idle
    )
    with closing(translator):
        for code in languages:
            if fault := fault_in(translator, (ENGLISH, code, ENGLISH)):
                yield failed(fault, f"pbem models install --replace {code}")
            else:
                yield ok(f"plain sentences went to {code} and back")


def _games(context: _Context) -> Iterator[Finding]:
    games, folder = installed_games(), context.settings.data_dir
    problems = [
        failed(problem, f"Mend that file, or take it out of {folder}.")
        for game in games.values()
        for problem in game.check_additions(Facilities(folder=folder))
    ]
    if lost := len(entry_points(group="pbem.games")) - len(games):
        problems.append(failed(f"{count(lost, 'game')} cannot be loaded", "Install it again."))
    yield from problems or [ok(listing(sorted(games)))]


def _server(context: _Context) -> Iterator[Finding]:
    processes = running_processes(context.settings.data_dir)
    if not processes:
        yield skipped("it is not running on this machine")
    for process in processes:
        yield from [
            failed(f"{part}: {problem}", "If you have changed a setting since, restart the server.")
            for part, problem in process.problems.items()
        ] or [ok(f"running as process {process.pid}")]


def _pages(context: _Context) -> Iterator[Finding]:
    settings = context.settings
    if not (url := settings.web_url):
        return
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


def _probe(context: _Context) -> Iterator[Finding]:
    if context.failures & {"inbox", "relay"}:
        yield skipped("it needs the inbox and the relay")
    elif "mail" in context.settings.duties:
        yield probe(context.settings, context.timeout)


_Check = Callable[[_Context], Iterator[Finding]]
_CHECKS: tuple[tuple[str, _Check, str], ...] = (
    ("configuration", _configuration, _EDIT),
    ("files", _files, "Run pbem as the user who owns data_dir."),
    ("database", _database, "Check data_dir and database_url. If it is damaged, restore a backup."),
    ("inbox", _inbox, "Compare imap_url and the login with what your provider gives for IMAP."),
    ("relay", _relay, "Compare smtp_url and the login with the relay's, and see that it runs."),
    ("DNS", _dns, "Check dkim_key_file, and that this machine can look up names."),
    ("models", _models, "Check models_dir."),
    ("games", _games, "Check who may read data_dir."),
    ("server", _server, "Run pbem as the user who owns data_dir."),
    ("pages", _pages, "Point the name at this machine, and set up Caddy as docs/web.md shows."),
    ("probe", _probe, "See that nothing else has the port in listen, and try again."),
)
