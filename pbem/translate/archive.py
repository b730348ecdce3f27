"""Unpacks an .argosmodel, after the checks that Argos's own installer leaves out."""

import lzma
import shutil
import stat
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from pbem.errors import OperatorError
from pbem.translate.installed import BrokenPackage, Package, read_metadata
from pbem.translate.request import Pair
from pbem.translate.staging import Refused, folder_name, megabytes, require_space

MAX_FILES = 1000
MAX_BYTES = 4 * 10**9
MAX_EXPANSION = 20  # weights hardly compress, and vocabularies about threefold
SMALL_BYTES = 10**6  # too small for a ZIP bomb, and the most that metadata may take

_ARCHIVE_ERRORS = (BadZipFile, EOFError, zlib.error, lzma.LZMAError, RuntimeError, UnicodeError)


def unpack(archive: Path, into: Path, label: str, expected: Pair | None = None) -> Pair:
    """Make the package's folder inside `into`. `label` is what errors call the archive."""
    try:
        with ZipFile(archive) as zipped:
            files = _checked_files(zipped.infolist(), archive.stat().st_size)
            metadata = read_metadata(zipped.read(files["metadata.json"]))
            pair = metadata["from_code"], metadata["to_code"]
            if expected and pair != expected:
                raise BrokenPackage(f"it holds {'-'.join(pair)}, not {'-'.join(expected)}")
            require_space(into, sum(member.file_size for member in files.values()))
            shutil.rmtree(into / folder_name(pair), ignore_errors=True)  # the last file given wins
            for name, member in files.items():
                file = into / folder_name(pair) / name
                file.parent.mkdir(parents=True, exist_ok=True)
                # zipfile stops at the declared size, and then checks the CRC.
                with zipped.open(member) as packed, file.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            Package.read(into / folder_name(pair))
    except BrokenPackage as problem:
        raise Refused(f"{label} was not installed: {problem}.") from None
    except PermissionError as error:
        raise OperatorError(f"{label} cannot be read: {error.strerror}") from None
    except _ARCHIVE_ERRORS:
        raise Refused(f"{label} was not installed: it is damaged, or not an .argosmodel.") from None
    return pair


def _checked_files(members: list[ZipInfo], packed_size: int) -> dict[str, ZipInfo]:
    """The files, by their names within the package's one folder."""
    size = sum(member.file_size for member in members)
    if len(members) > MAX_FILES:
        raise BrokenPackage(f"it holds {len(members)} files, far more than a model needs")
    if size > min(MAX_BYTES, max(SMALL_BYTES, MAX_EXPANSION * packed_size)):
        raise BrokenPackage(f"it would grow from {megabytes(packed_size)} to {megabytes(size)}")
    paths = {_safe_path(member): member for member in members if not member.is_dir()}
    paths = {path: member for path, member in paths.items() if path.parts[0] != "__MACOSX"}
    tops = [path.parent for path in paths if path.name == "metadata.json"]
    if not tops:
        raise BrokenPackage("it has no metadata.json")
    top = min(tops, key=lambda path: len(path.parts))
    if not all(top in path.parents for path in paths):
        raise BrokenPackage("it holds more than one package's folder")
    files = {str(path.relative_to(top)): member for path, member in paths.items()}
    if files["metadata.json"].file_size > SMALL_BYTES:
        raise BrokenPackage("its metadata.json is far too long")
    return files


def _safe_path(member: ZipInfo) -> PurePosixPath:
    path = PurePosixPath(member.filename.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise BrokenPackage(f"{member.filename!r} would land outside its folder")
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
        raise BrokenPackage(f"{member.filename!r} is a link or a device, not a file")
    return path
