"""The doctor's checks. None changes the site, and each login is tried only once if it fails."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path

from imapclient.exceptions import IMAPClientError
from sqlalchemy.exc import DBAPIError

from pbem.config import DEFAULT_FILE, Settings, load_settings
from pbem.errors import OperatorError
from pbem.faults import explain
from pbem.kit import Facilities
from pbem.kit.registry import installed_games
from pbem.kit.words import count, listing
from pbem.mail.endpoint import Account, describe
from pbem.mail.imap_folder import Folder
from pbem.mail.relay import Relay, RelayDown
from pbem.operate.accounts import imap_account, signer, smtp_account
from pbem.operate.beacon import running
from pbem.operate.dns_check import Lookup, check_records, look_up
from pbem.operate.file_modes import check_files
from pbem.operate.finding import Finding, Verdict, failed, ok, skipped, warning
from pbem.operate.opening import NoSiteError, existing_database
from pbem.operate.probe import probe
from pbem.store.schema import revision_of, revisions
from pbem.translate.desk import Desk, Request, TranslationError
from pbem.translate.names import presets
from pbem.translate.request import ENGLISH
from pbem.translate.shelf import BrokenPackage, Shelf

_LOW_DISK = 200 << 20
_EDIT = "Edit the configuration, or write one with pbem init. docs/configuration.md has every key."
_TROUBLES = (OperatorError, RelayDown, OSError, UnicodeError, IMAPClientError, DBAPIError)


@dataclass
class _Visit:
    settings: Settings
    config: Path | None
    patience: float
    lookup: Lookup
    failures: set[str] = field(default_factory=set)


def examine(
    config: Path | None, patience: float, lookup: Lookup = look_up
) -> Iterator[tuple[str, Finding]]:
    """Each finding under its topic, as soon as it is known."""
    try:
        settings = load_settings(config)
    except OperatorError as error:
        yield "configuration", failed(str(error), _EDIT)
        return
    file = config or Path(os.environ.get("PBEM_CONFIG") or DEFAULT_FILE)
    visit = _Visit(settings, file if file.exists() else None, patience, lookup)
    for topic, check, usual_fix in _CHECKS:
        for finding in _findings(check, visit, usual_fix):
            if finding.verdict == Verdict.FAILED:
                visit.failures.add(topic)
            yield topic, finding
        if "configuration" in visit.failures:
            return


def _findings(check: "_Check", visit: _Visit, usual_fix: str) -> Iterator[Finding]:
    try:
        yield from check(visit)
    except _TROUBLES as error:
        yield failed(
            explain(error) if isinstance(error, DBAPIError) else describe(error), usual_fix
        )


def _configuration(visit: _Visit) -> Iterator[Finding]:
    settings = visit.settings
    settings.require("address")
    if "mail" in settings.duties:
        settings.require("imap_url", "listen")
        settings.require("smtp_url")
    yield ok(f"{settings.address}, from {visit.config or 'the environment'}")
    if not settings.moderators:
        yield warning("nobody is told by mail when something is stuck", "Set moderators.")
    if not settings.rate_limits:
        yield warning("rate_limits is off, so anyone can make the server send mail", "Set it on.")


def _files(visit: _Visit) -> Iterator[Finding]:
    yield from check_files(visit.settings, visit.config)
    folder = visit.settings.data_dir
    if folder.is_dir() and (free := shutil.disk_usage(folder).free) < _LOW_DISK:
        yield warning(f"only {free >> 20} MB are free in {folder}", "Make room on that disk.")


def _database(visit: _Visit) -> Iterator[Finding]:
    try:
        with existing_database(visit.settings) as database, database.reading() as session:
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


def _inbox(visit: _Visit) -> Iterator[Finding]:
    if visit.settings.imap_url and "mail" in visit.settings.duties:
        account = imap_account(visit.settings)
        try:
            Folder(account).close()
        except _TROUBLES as error:
            raise OperatorError(account.explain(error)) from None
        yield ok(_reached(account))


def _relay(visit: _Visit) -> Iterator[Finding]:
    if "mail" in visit.settings.duties:
        account = smtp_account(visit.settings)
        with closing(Relay(account, visit.settings.address.rpartition("@")[2])) as relay:
            relay.check()
        yield ok(_reached(account))


def _reached(account: Account) -> str:
    """A connection elsewhere is made only under verified TLS, so having one proves it."""
    endpoint = account.endpoint
    way = "OAuth2" if account.access_token else "a password" if account.password else None
    login = f"logged in as {endpoint.user} with {way}" if way else "no login is set"
    verified = endpoint.implicit_tls or not endpoint.loopback
    safety = (
        "TLS with a verified certificate" if verified else "on this machine, so TLS is optional"
    )
    return f"{endpoint}, {safety}, {login}"


def _dns(visit: _Visit) -> Iterator[Finding]:
    settings = visit.settings
    if key := signer(settings):
        own_server = bool(settings.listen and settings.smtp_url and settings.smtp_url.loopback)
        yield from check_records(key, own_server, visit.lookup)
    else:
        yield skipped("dkim_key_file is not set, so the records are your provider's business")


def _models(visit: _Visit) -> Iterator[Finding]:
    settings = visit.settings
    if "translation" not in settings.duties:
        return
    shelf = Shelf(settings.models_dir)
    for folder, found in shelf.survey().items():
        if isinstance(found, BrokenPackage):
            yield failed(f"{folder} is broken: {found}", f"pbem models remove {folder.name}")
    if not (languages := sorted(shelf.languages())):
        yield warning(
            f"there are none in {shelf.folder}, so no table gets translation",
            f"pbem models install {next(iter(presets()))}",
        )
        return
    desk = Desk(shelf.folder, settings.translation_memory_mb, settings.translation_idle)
    with closing(desk):
        for code in languages:
            [result] = desk.translate([Request("Good morning.", (ENGLISH, code, ENGLISH))])
            if isinstance(result, TranslationError):
                yield failed(f"{code}: {result}", f"pbem models install --replace {code}")
            else:
                yield ok(f"a sentence went to {code} and back")


def _games(visit: _Visit) -> Iterator[Finding]:
    games, folder = installed_games(), visit.settings.data_dir
    problems = [
        failed(problem, f"Mend that file, or take it out of {folder}.")
        for game in games.values()
        for problem in game.check_additions(Facilities(folder=folder))
    ]
    if lost := len(entry_points(group="pbem.games")) - len(games):
        problems.append(failed(f"{count(lost, 'game')} cannot be loaded", "Install it again."))
    yield from problems or [ok(listing(sorted(games)))]


def _server(visit: _Visit) -> Iterator[Finding]:
    processes = running(visit.settings.data_dir)
    if not processes:
        yield skipped("it is not running on this machine")
    for process in processes:
        yield from [
            failed(f"{part}: {problem}", "If you have changed a setting since, restart the server.")
            for part, problem in process.problems.items()
        ] or [ok(f"running as process {process.pid}")]


def _probe(visit: _Visit) -> Iterator[Finding]:
    if visit.failures & {"inbox", "relay"}:
        yield skipped("it needs the inbox and the relay")
    elif "mail" in visit.settings.duties:
        yield probe(visit.settings, visit.patience)


_Check = Callable[[_Visit], Iterator[Finding]]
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
    ("probe", _probe, "See that nothing else has the port in listen, and try again."),
)
