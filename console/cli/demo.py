"""`steward demo`: a scratch shop with scripted agents."""

from pathlib import Path

import click


@click.command("demo")
@click.option("--headless", metavar="DIR", required=True, type=click.Path(path_type=Path))
def command(headless: Path) -> None:
    """Try steward on a scratch repository with scripted agents."""
    from ..demo import build

    build.isolate(headless.resolve())
    stage = build.set_stage(headless.resolve())
    for part in build.parts():
        part.play(stage)
    click.echo(stage.shop.root)
