"""Changes to the shelf. Packages are prepared out of sight, tried, and only then moved in."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pbem.errors import OperatorError
from pbem.translate.desk import HARMLESS, Desk
from pbem.translate.request import Pair, Request, TranslationError
from pbem.translate.shelf import BrokenPackage, Package, Shelf

SPARE_BYTES = 50 * 10**6  # the database and the mail may share this disk


def folder_name(pair: Pair) -> str:
    return f"translate-{'_'.join(pair)}"


def megabytes(size: int) -> str:
    return f"{size / 10**6:,.{0 if size >= 10**7 else 1}f} MB"


def require_space(folder: Path, size: int) -> None:
    free = shutil.disk_usage(folder).free
    if size + SPARE_BYTES > free:
        raise OperatorError(
            f"the disk has {megabytes(free)} free, and this needs {megabytes(size + SPARE_BYTES)}. "
            "Make room, or set models_dir to a folder on another disk."
        )


@contextmanager
def installing(shelf: Shelf) -> Iterator[Path]:
    """A folder to put packages in. They replace those of their pairs, all of them or none."""
    with _workbench(shelf) as bench:
        (new := bench / "new").mkdir()
        yield new
        packages = [_sound(found) for found in Shelf(new).survey().values()]
        _try_out(new, packages)
        pairs = {package.pair for package in packages}
        _take_down(folders_of(shelf, pairs), bench)
        for package in packages:
            package.folder.rename(shelf.folder / package.folder.name)


def remove(shelf: Shelf, folders: Iterable[Path]) -> None:
    with _workbench(shelf) as bench:
        _take_down(folders, bench)


def folders_of(shelf: Shelf, pairs: Iterable[Pair]) -> list[Path]:
    """Every version of these pairs, and whatever lies under the names that we give them."""
    names = {pair: folder_name(pair) for pair in pairs}
    return [
        folder
        for folder, found in shelf.survey().items()
        if folder.name in names.values() or (isinstance(found, Package) and found.pair in names)
    ]


@contextmanager
def _workbench(shelf: Shelf) -> Iterator[Path]:
    """An empty hidden folder on the shelf's own disk, where a rename cannot be half done."""
    bench = shelf.folder / ".staging"
    try:
        shelf.folder.mkdir(parents=True, exist_ok=True)
        with _locked(shelf.folder):
            shutil.rmtree(bench, ignore_errors=True)  # left by a command that was killed
            bench.mkdir()
            try:
                yield bench
            finally:
                shutil.rmtree(bench, ignore_errors=True)
    except OSError as error:
        raise OperatorError(
            f"models_dir {shelf.folder} cannot be changed: {error.strerror or error}"
        ) from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OperatorError(f"another command is changing {folder}. Let it finish.") from None
        yield
    finally:
        os.close(handle)


def _take_down(folders: Iterable[Path], bench: Path) -> None:
    (old := bench / "old").mkdir()
    for folder in folders:
        folder.rename(old / folder.name)


def _sound(found: Package | BrokenPackage) -> Package:
    if isinstance(found, BrokenPackage):
        raise OperatorError(f"the package was not installed: {found}")
    return found


def _try_out(folder: Path, packages: list[Package]) -> None:
    with closing(Desk(folder, memory_mb=1, idle_seconds=0)) as desk:
        for result in desk.translate([Request(HARMLESS, package.pair) for package in packages]):
            if isinstance(result, TranslationError):
                raise OperatorError(f"the package was not installed: {result}")
