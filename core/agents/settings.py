"""The `agents` section of the config."""

import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from ..documents import Document

CONTRACTS = (
    "**/*{openapi,swagger,asyncapi}*.{yaml,yml,json}",
    "{api,apis,contracts,openapi}/**/*.{yaml,yml}",
    "**/*.{proto,graphql,graphqls,gql}",
)
MIGRATIONS = ("**/{migrations,migration,migrate}/", "**/alembic/versions/", "**/db/changelog/")


class AgentSettings(Document):
    folder: Annotated[
        str, Meta(description="Where worktrees go, from the main checkout. Default: ../<checkout>.agents")
    ] = ""
    branch_prefix: Annotated[str, Meta(description="Comes before an agent's name in its branch.")] = "agent/"
    contracts: Annotated[
        tuple[str, ...], Meta(description="Files with one writer at a time, besides any OpenAPI document.")
    ] = CONTRACTS
    migrations: Annotated[
        tuple[str, ...], Meta(description="Folders whose existing files have one writer at a time.")
    ] = MIGRATIONS
    snapshot_file_mib: Annotated[float, Meta(ge=0, le=32, description="Larger files are not kept.")] = 1
    snapshot_total_mib: Annotated[float, Meta(ge=0, description="Past this, the oldest are dropped.")] = 256

    def folder_for(self, main: Path) -> Path:
        return (main / os.path.expanduser(self.folder or f"../{main.name}.agents")).resolve()
