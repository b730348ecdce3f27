"""The installed packages, read from their metadata alone.

Importing `argostranslate.package` creates folders in the home directory, and it gives up at the
first broken package, so the folder is read here.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pbem.translate.request import ENGLISH, Pair

CODE = r"[a-z]{2,3}"
MAX_BYTES = 4 * 10**9
TOKENIZERS = ("sentencepiece.model", "bpe.model")
_MAX_METADATA_BYTES = 10**6


class BrokenPackage(Exception):
    """Says what is wrong with a folder that should hold a package."""


class Package:
    def __init__(self, folder: Path) -> None:
        try:
            with (folder / "metadata.json").open("rb") as file:
                metadata = json.loads(file.read(_MAX_METADATA_BYTES))
            weights = (folder / "model" / "model.bin").stat()
            tokenizers = [folder / name for name in TOKENIZERS if (folder / name).is_file()]
        except OSError as error:
            name = Path(error.filename or folder).name
            raise BrokenPackage(f"{name} cannot be read: {error.strerror}") from None
        except (ValueError, RecursionError):
            raise BrokenPackage("metadata.json is not JSON") from None
        if not tokenizers:
            raise BrokenPackage(f"it has no {' or '.join(TOKENIZERS)}")
        if not weights.st_size:
            raise BrokenPackage("model.bin is empty")
        self.folder, self.tokenizer, self.size = folder, tokenizers[0], weights.st_size
        self.source, self.target = self.pair = pair_in(metadata)
        self.version, self.source_prefix, self.target_prefix, self.origin = (
            str(metadata.get(key) or "")
            for key in ("package_version", "source_prefix", "target_prefix", "imported_from")
        )
        own_id = f"{folder}:{weights.st_ino}:{weights.st_mtime_ns}"
        self.weights_id = str(metadata.get("weights_id") or own_id)
        """It is equal for packages that can share one model in memory."""


def pair_in(metadata: Any) -> Pair:
    """Checks the metadata of a package, or its entry in the index."""
    if not isinstance(metadata, dict) or metadata.get("type", "translate") != "translate":
        raise BrokenPackage("metadata.json does not describe a translation model")
    for key in ("from_code", "to_code"):
        if not isinstance(metadata.get(key), str) or not re.fullmatch(CODE, metadata[key]):
            raise BrokenPackage(f"metadata.json has no language code as {key}")
    return metadata["from_code"], metadata["to_code"]


def version_order(version: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", str(version))]


class InstalledModels:
    """A folder of packages. Nothing is cached, so every call sees what is there now."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder or _argos_folder()

    def scan(self) -> dict[Path, Package | BrokenPackage]:
        """Every folder but the hidden ones, in which installations are prepared."""
        found: dict[Path, Package | BrokenPackage] = {}
        with suppress(OSError):
            for folder in sorted(self.folder.iterdir()):
                # Path.is_file raises where access is denied.
                if not folder.name.startswith(".") and not os.path.isfile(folder):  # noqa: PTH113
                    try:
                        found[folder] = Package(folder)
                    except BrokenPackage as problem:
                        found[folder] = problem
        return found

    def packages(self) -> dict[Pair, Package]:
        """The newest valid package of each pair."""
        valid = [found for found in self.scan().values() if isinstance(found, Package)]
        return {each.pair: each for each in sorted(valid, key=lambda p: version_order(p.version))}

    def languages(self) -> frozenset[str]:
        """The codes that are installed both to and from English."""
        pairs = self.packages()
        return frozenset(
            target for source, target in pairs if source == ENGLISH and (target, source) in pairs
        ) - {ENGLISH}


def _argos_folder() -> Path:
    """Where Argos itself would look."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home raises where there is none
    chosen = os.environ.get("ARGOS_PACKAGES_DIR")
    with suppress(OSError, ValueError, KeyError, TypeError):
        config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
        settings = config / "argos-translate" / "settings.json"
        chosen = chosen or str(json.loads(settings.read_bytes())["ARGOS_PACKAGES_DIR"])
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local" / "share")
    return Path(chosen) if chosen else data / "argos-translate" / "packages"
