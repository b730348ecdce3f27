"""Installs and removes packages. New ones are staged and tested before they are moved in."""

import lzma
import re
import shutil
import stat
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from zipfile import BadZipFile, ZipFile

from pbem.errors import OperatorError, explain_os_error
from pbem.files import descriptor, lock_or_refuse
from pbem.translate.check import fault_in
from pbem.translate.installed import MAX_BYTES, BrokenPackage, InstalledModels, Package
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import ENGLISH, Pair

SPARE_BYTES = 50 * 10**6  # the database and the mail may share this disk
MAX_FILES = 1000
MAX_EXPANSION = 20  # weights hardly compress, and vocabularies about threefold
SMALL_BYTES = 10**6  # too small for a ZIP bomb

_ARCHIVE_ERRORS = (BadZipFile, EOFError, zlib.error, lzma.LZMAError, RuntimeError, ValueError)


class Refused(OperatorError):
    """The fault lies in the package, so there is no use in keeping its archive."""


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
def installing(installed: InstalledModels, unwanted: Collection[Path] = ()) -> Iterator[Path]:
    """A folder to put packages in. They replace those of their pairs, all of them or none.

    What is `unwanted` goes once they are installed or refused, and outlasts any other failure.
    """
    folder = installed.folder
    staging = folder / ".staging"  # on the same disk, so that renames are atomic
    with explain_os_error(f"models_dir {folder} cannot be changed"), ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        lock = stack.enter_context(descriptor(folder))
        lock_or_refuse(lock, f"another command is changing {folder}. Let it finish.")
        shutil.rmtree(staging, ignore_errors=True)  # left by a command that was killed
        stack.callback(shutil.rmtree, staging, ignore_errors=True)
        (new := staging / "new").mkdir(parents=True)
        try:
            yield new
            packages = InstalledModels(new).packages()
            _try_out(new, set(packages), installed.packages())
        except Refused:
            for path in unwanted:
                path.unlink(missing_ok=True)
            raise
        old = Path(mkdtemp(dir=staging))
        for path in (*unwanted, *folders_of(installed, packages)):
            path.rename(old / path.name)
        for package in packages.values():
            package.folder.rename(folder / package.folder.name)


def unpack(archive: Path, into: Path, label: str, expected: Pair | None = None) -> Pair:
    """Make the package's folder inside `into`. `label` is what errors call the archive."""
    scratch = Path(mkdtemp(dir=into.parent), "package")
    try:
        with ZipFile(archive) as zipped:
            require_space(into, _checked_size(zipped, archive.stat().st_size))
            zipped.extractall(scratch)  # it stops at each declared size
        if len(found := [*scratch.glob("metadata.json"), *scratch.glob("*/metadata.json")]) != 1:
            raise BrokenPackage("it must hold one folder with a metadata.json")
        pair = Package(found[0].parent).pair
        if expected and pair != expected:
            raise BrokenPackage(f"it holds {'-'.join(pair)}, not {'-'.join(expected)}")
    except BrokenPackage as problem:
        raise Refused(f"{label} was not installed: {problem}.") from None
    except PermissionError as error:
        raise OperatorError(f"{label} cannot be read: {error.strerror}") from None
    except _ARCHIVE_ERRORS:
        raise Refused(f"{label} was not installed: it is damaged, or not an .argosmodel.") from None
    shutil.rmtree(into / folder_name(pair), ignore_errors=True)  # the last file given wins
    found[0].parent.rename(into / folder_name(pair))
    return pair


def _checked_size(zipped: ZipFile, packed_size: int) -> int:
    """Makes the checks that Argos's own installer leaves out, and gives the unpacked size."""
    for member in zipped.infolist():
        if re.search(r"^[/\\]|(?:^|[/\\])\.\.(?:[/\\]|$)", member.filename):
            raise BrokenPackage(f"{member.filename!r} would land outside its folder")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise BrokenPackage(f"{member.filename!r} is a link, not a file")
    sizes = [member.file_size for member in zipped.infolist()]
    if len(sizes) > MAX_FILES:
        raise BrokenPackage(f"it holds {len(sizes)} files, far more than a model needs")
    if (size := sum(sizes)) > min(MAX_BYTES, max(SMALL_BYTES, MAX_EXPANSION * packed_size)):
        raise BrokenPackage(f"it would grow from {megabytes(packed_size)} to {megabytes(size)}")
    return size


def folders_of(installed: InstalledModels, pairs: Iterable[Pair]) -> list[Path]:
    """Every version of these pairs, and any folder with the name that we would give one."""
    names = {pair: folder_name(pair) for pair in pairs}
    return [
        folder
        for folder, found in installed.scan().items()
        if folder.name in names.values() or (isinstance(found, Package) and found.pair in names)
    ]


def _try_out(folder: Path, new: set[Pair], installed: dict[Pair, Package]) -> None:
    """There and back, with the installed package of the other direction if no new one has it."""
    partners = [pair for pair in installed if pair not in new and pair[::-1] in new]
    for pair in partners:
        (folder / folder_name(pair)).symlink_to(installed[pair].folder.absolute())
    languages = InstalledModels(folder).languages()
    one_way = [pair for pair in new if ENGLISH not in pair or languages.isdisjoint(pair)]
    with closing(TranslatorProcess(folder, memory_mb=1)) as translator:
        for path in [*((ENGLISH, code, ENGLISH) for code in sorted(languages)), *one_way]:
            if fault := fault_in(translator, path):
                also = " (one direction was installed before)" if partners else ""
                raise Refused(f"the package was not installed: {fault}{also}")
