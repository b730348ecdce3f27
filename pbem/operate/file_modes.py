"""Whether secrets are kept from other users, and the server can write where it must."""

import os
import re
import shlex
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from pbem.config import SECRETS, TOKEN_FILE, Settings, given_values, read_config
from pbem.operate.finding import Finding, failed, ok, warning
from pbem.store.database import SQLITE_FILE

_LOW_DISK = 200 << 20


def check_files(settings: Settings, config: Path | None) -> Iterator[Finding]:
    folder = settings.data_dir.absolute()
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()):
        yield failed(
            f"data_dir {folder} is no folder that this user can write to",
            "Run pbem as the folder's owner, or set another data_dir.",
        )
        return
    stored = [*folder.glob(f"{SQLITE_FILE}*"), *folder.glob(TOKEN_FILE)]
    secret = [*_secret_files(settings, config), *stored]
    findings = [*map(_exposure, dict.fromkeys(secret)), *map(_misowned, stored)]
    yield from [finding for finding in findings if finding] or [
        ok(f"no secret is open to other users, and {folder} can be written to")
    ]
    if (free := shutil.disk_usage(nearest).free) < _LOW_DISK:
        yield warning(f"only {free >> 20} MB are free in {folder}", "Make room on that disk.")


def _secret_files(settings: Settings, config: Path | None) -> Iterator[Path]:
    given = given_values(config)
    named = (given.get(f"{key}_file") for key in SECRETS)
    yield from filter(None, [*named, settings.dkim_key_file])
    if config and any(_is_secret(key, str(value)) for key, value in read_config(config).items()):
        yield config


def _is_secret(key: str, value: str) -> bool:
    has_password = re.search("://.*:.*@|password=", value)
    return bool(has_password if key.endswith("_url") else value and key in SECRETS)


def _exposure(path: Path) -> Finding | None:
    if not (os.access(path, os.F_OK) and path.stat().st_mode & (stat.S_IROTH | stat.S_IWOTH)):
        return None
    fix = f"chmod 600 {shlex.quote(str(path))}"
    if all(parent.stat().st_mode & stat.S_IXOTH for parent in path.resolve().parents):
        return failed(f"{path} holds secrets, and is open to every user of this machine", fix)
    return warning(f"{path} holds secrets, and only its folder keeps other users out", fix)


def _misowned(path: Path) -> Finding | None:
    """Report a file that the server cannot use, such as one that a command run as root left."""
    owner = path.parent.stat().st_uid
    if os.access(path, os.R_OK | os.W_OK) and owner in (0, path.stat().st_uid):
        return None
    name = shlex.quote(str(path))
    return failed(
        f"{path} cannot be used by the owner of data_dir",
        f"chown {owner or os.geteuid()} {name} && chmod 600 {name}",
    )
