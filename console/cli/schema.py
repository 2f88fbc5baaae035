"""`steward schema`."""

import importlib

import click

from . import output
lazy from ...core import documents
lazy from ...core.runs import intake

# The module in core and the model of each file.
_MODELS = {
    "config": ("config", "Config"),
    "context": ("context", "Context"),
    "manifest": ("impact.manifest", "Manifest"),
    "backflow": ("knowledge.hub.change", "Change"),
}


@click.command("schema")
@click.argument("name", type=click.Choice([*_MODELS, "run"]), default="config")
@output.common
def command(name: str, as_json: bool) -> None:
    """Print the JSON Schema of a file that people write."""
    if name == "run":
        output.print_json(intake.schema())
    else:
        module, model = _MODELS[name]
        output.print_json(
            documents.schema(getattr(importlib.import_module(f"...core.{module}", __package__), model))
        )
