"""The `manifest` section of the config."""

from typing import Annotated, Literal

from msgspec import Meta

from ..documents import Document

AssetType = Literal["api", "ddl"]


class Service(Document):
    paths: Annotated[list[str], Meta(description="Its folders, files and globs.")] = []
    consumers: Annotated[list[str], Meta(description="Who depends on its contracts and tables.")] = []


class ManifestSettings(Document):
    assets: Annotated[
        dict[AssetType, list[str]], Meta(description="Globs for assets that their content does not reveal.")
    ] = {}
    ignore: Annotated[list[str], Meta(description="Globs that are never assets, such as fixtures.")] = []
    services: dict[str, Service] = {}
    required_tests: Annotated[
        dict[AssetType, list[str]], Meta(description="Names from `tests` that a change of each type needs.")
    ] = {}
    members: Annotated[
        dict[str, list[str]], Meta(description="Who may sign for an owner: git e-mails and forge logins.")
    ] = {}
    sql_dialect: Annotated[Literal["postgres", "mysql"] | None, Meta(description="Default: by content.")] = (
        None
    )
    codeowners_dialect: Annotated[
        Literal["github", "gitlab"] | None, Meta(description="Default: by the file and the remote.")
    ] = None
