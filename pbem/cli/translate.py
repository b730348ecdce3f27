"""`pbem translate`: follow one message along a chain of languages."""

from contextlib import closing
from typing import Annotated

import typer

from pbem.cli.options import Configured
from pbem.errors import OperatorError
from pbem.translate.check import survival
from pbem.translate.names import chain_named
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import ENGLISH, Request, TranslationError


def translate(
    settings: Configured,
    text: Annotated[list[str], typer.Argument(help="The message, in English.")],
    via: Annotated[str, typer.Option(help="The chain of languages, such as de,fr.")],
) -> None:
    message = " ".join(" ".join(text).split())  # on one line, so that the last line holds it all
    if not message:
        raise OperatorError("there is no text to translate")
    path = (ENGLISH, *chain_named(via), ENGLISH)
    translator = TranslatorProcess(settings.models_dir, settings.translation_memory_mb)
    with closing(translator):
        [result] = translator.translate([Request(message, path)])
    if isinstance(result, TranslationError):
        raise OperatorError(str(result))
    *foreign, heard = result
    for language, said in zip(path, [message, *foreign], strict=False):
        typer.echo(f"{language}: {said}")
    typer.echo(f"Back in English, {survival(message, heard):.0f}% survives:")
    typer.echo(heard)
