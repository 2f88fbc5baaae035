"""`steward schema`."""

import importlib

import click

from . import output

# The module and the model of each file.
_MODELS = {"config": ("config", "Config"), "context": ("context", "Context")}


@click.command("schema")
@click.argument("name", type=click.Choice(list(_MODELS)), default="config")
@output.common
def command(name: str, as_json: bool) -> None:
    """Print the JSON Schema of .steward/config.yaml or .agent-context.yaml.

    `steward manifest schema` prints a manifest's.
    """
    from ...core import documents

    module, model = _MODELS[name]
    output.print_json(
        documents.schema(getattr(importlib.import_module(f"...core.{module}", __package__), model))
    )
