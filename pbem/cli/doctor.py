"""`pbem doctor`."""

from typing import Annotated

import typer

from pbem.cli.options import ConfigFile
from pbem.kit.words import count
from pbem.operate.doctor import run_checks
from pbem.operate.finding import Verdict

_COLOURS = {Verdict.OK: "green", Verdict.WARNING: "yellow", Verdict.FAILED: "red"}


def doctor(
    wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for the probe.")] = 60,
    config: ConfigFile = None,
) -> None:
    failed = 0
    for topic, finding in run_checks(config, wait):
        failed += finding.verdict == Verdict.FAILED
        label = typer.style(f"{finding.verdict:8}", fg=_COLOURS.get(finding.verdict))
        typer.echo(f"{label} {topic}: {finding.text}")
        if finding.fix:
            typer.echo(f"{'':8} Fix: {finding.fix}")
    if failed:
        typer.echo(f"\n{count(failed, 'check')} failed.")
        raise typer.Exit(1)
    typer.echo("\nReady to serve.")
