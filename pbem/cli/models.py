"""`pbem models`: list, install, import and remove translation models."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

from pbem.cli.options import Configured
from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.translate.convert import convert
from pbem.translate.index import Listing, fetch_index
from pbem.translate.installed import InstalledModels, Package
from pbem.translate.names import pairs_named, presets
from pbem.translate.request import ENGLISH, Pair
from pbem.translate.staging import (
    folder_name,
    folders_of,
    installing,
    megabytes,
    require_space,
    unpack,
)

models = typer.Typer(no_args_is_help=True)


@models.command("list")
def list_models(
    settings: Configured,
    available: Annotated[
        bool, typer.Option("--available", help="Also list the languages in the index.")
    ] = False,
) -> None:
    """Show the installed models, and which presets they allow."""
    installed = InstalledModels(settings.models_dir)
    _show_packages(installed)
    languages = installed.languages()
    for name, needed in presets().items():
        missing = [code for code in needed if code not in languages]
        state = f"needs {', '.join(missing)} (pbem models install {name})" if missing else "ready"
        print(f"{name}: {state}")
    if available:
        index = fetch_index(settings.models_index)
        print("In the index:")
        for (source, target), listing in sorted(index.items()):
            if source == ENGLISH and (target, source) in index:
                print(f"  {target:4}{listing.target_name}")


@models.command()
def install(
    settings: Configured,
    names: Annotated[
        list[str],
        typer.Argument(help="Presets (mild), languages (de), pairs (en-de) or .argosmodel files."),
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Download even the pairs that are installed.")
    ] = False,
) -> None:
    """Install Argos packages from the index, or from files."""
    files = [name for name in names if "." in name or "/" in name]
    pairs = pairs_named(name for name in names if name not in files)
    if missing := [file for file in files if not Path(file).is_file()]:
        raise OperatorError(f"there is no file {missing[0]}")
    if files:
        with installing(InstalledModels(settings.models_dir)) as folder:
            unpacked = [unpack(Path(file), folder, label=file) for file in files]
        print(f"Installed {_format_pairs(unpacked)}.")
    if pairs:
        install_pairs(settings, pairs, replace)


@models.command("import")
def import_model(
    settings: Configured,
    model: Annotated[str, typer.Argument(help="A hub name (google/flan-t5-base) or a folder.")],
    pairs: Annotated[str, typer.Option(help="What it translates: en-de,de-en,en-fr,fr-en.")],
    source_prefix: Annotated[
        str | None,
        typer.Option(
            help="Put before each sentence. It may hold {source}, {target}, {source_code} and "
            "{target_code}. Default: T5's instruction, or nothing for Marian."
        ),
    ] = None,
    quantization: Annotated[
        Literal["int8", "float32"], typer.Option(help="How the weights are stored.")
    ] = "int8",
) -> None:
    """Convert a T5 or Marian model. This needs pbem's `convert` extra."""
    installed = InstalledModels(settings.models_dir)
    if not (wanted := pairs_named([pairs])):
        raise OperatorError("--pairs names no pair. Write it as en-de,de-en.")
    with installing(installed) as folder:
        print(f"Converting {model}. This can take a few minutes.")
        convert(model, wanted, folder, source_prefix, quantization)
    print(f"Installed {_format_pairs(wanted)} in {installed.folder}.")


@models.command()
def remove(
    settings: Configured,
    names: Annotated[
        list[str], typer.Argument(help="Presets, languages, pairs, or a broken package's folder.")
    ],
) -> None:
    """Delete models. Messages that need them wait until they are installed again."""
    installed = InstalledModels(settings.models_dir)
    present = {folder.name: folder for folder in installed.scan()}
    to_remove: set[Path] = set()
    for name in names:
        found = [present[name]] if name in present else folders_of(installed, pairs_named([name]))
        if not found:
            raise OperatorError(
                f"{name} is not installed in {installed.folder}. Nothing was removed."
            )
        to_remove.update(found)
    with installing(installed, unwanted=to_remove):
        pass  # nothing takes their place
    print(f"Removed {', '.join(sorted(folder.name for folder in to_remove))}.")


def _show_packages(installed: InstalledModels) -> None:
    folders = installed.scan()
    print(f"Models in {installed.folder}:" if folders else f"No models in {installed.folder}.")
    first_user: dict[str, Pair] = {}
    for pair, package in sorted(installed.packages().items()):
        owner = first_user.setdefault(package.weights_id, pair)
        size = megabytes(package.size) if owner == pair else f"shares {_format_pairs([owner])}"
        origin = package.origin or f"Argos {package.version}"
        print(f"  {_format_pairs([pair]):8}{size:16}{origin}")
    for folder, found in folders.items():
        if not isinstance(found, Package):
            print(f"{folder.name} is broken: {found} (pbem models remove {folder.name})")


def install_pairs(settings: Settings, pairs: list[Pair], replace: bool = False) -> None:
    """Fetch those that are missing, showing progress."""
    installed = InstalledModels(settings.models_dir)
    present = {} if replace else installed.packages()
    if not (wanted := [pair for pair in pairs if pair not in present]):
        print(f"Already installed: {_format_pairs(pairs)}.")
        return
    index = fetch_index(settings.models_index)
    if unknown := [pair for pair in wanted if pair not in index]:
        raise OperatorError(
            f"the index has no {_format_pairs(unknown)}. "
            "See what it has: pbem models list --available"
        )
    # A language's two directions go in together, since one is no use without the other.
    by_language: dict[frozenset[str], list[Listing]] = {}
    for pair in wanted:
        by_language.setdefault(frozenset(pair), []).append(index[pair])
    columns = ("{task.description}", BarColumn(), DownloadColumn(), TransferSpeedColumn())
    with Progress(*columns) as progress:
        for listings in by_language.values():
            archives = [installed.folder / f".{folder_name(e.pair)}.zip" for e in listings]
            with installing(installed, archives) as folder:
                for listing, archive in zip(listings, archives, strict=True):
                    _fetch(listing, archive, folder, progress)
    print(f"Installed {_format_pairs(wanted)} in {installed.folder}.")


def _fetch(listing: Listing, archive: Path, folder: Path, progress: Progress) -> None:
    name = _format_pairs([listing.pair])
    if not archive.exists():
        task, part = progress.add_task(name, total=None), folder / ".download"

        def watch(done: int, size: int | None) -> None:
            require_space(folder, (size or 0) - done)
            progress.update(task, completed=done, total=size)

        listing.download(part, watch)
        part.rename(archive)
    unpack(archive, folder, label=name, expected=listing.pair)


def _format_pairs(pairs: list[Pair]) -> str:
    return ", ".join(map("-".join, pairs))
