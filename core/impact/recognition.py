"""Tells whether one file is an API contract or a database migration. Light enough for the hook path."""

import functools
import posixpath
import re
from collections.abc import Callable
from typing import Literal
from urllib.parse import unquote

from ..paths import PathSet
from . import layout
from .settings import AssetType, ManifestSettings

# A `part` is a file that an OpenAPI description reaches by $ref.
Kind = Literal["openapi", "part", "graphql", "protobuf", "other-api", "sql", "code-migration"]

DATA_SUFFIXES = (".yaml", ".yml", ".json")
GRAPHQL_SUFFIXES = (".graphql", ".graphqls", ".gql")
_SQL_SUFFIXES = (".sql", ".ddl", ".psql", ".pgsql", ".mysql", ".sql.j2", ".sql.tmpl", ".sql.tpl")
_CODE_SUFFIXES = tuple(".py .rb .js .cjs .mjs .ts .go .java .kt .cs .php .exs .rs .xml".split())
_OTHER_SUFFIXES = (".thrift", ".avsc", ".avdl", ".wsdl", ".raml", ".smithy")
_TELLING_SUFFIXES = DATA_SUFFIXES + GRAPHQL_SUFFIXES + _SQL_SUFFIXES + _OTHER_SUFFIXES + (".proto", ".prisma")
_TELLING_WORDS = re.compile("migrat|alembic|versions/|flyway|liquibase|changelog|schema")
_MIGRATION_PATH = re.compile(r"(?:^|/)(?:migrat(?:e|ions?)|alembic|flyway|liquibase|changelogs?)/", re.I)
_NUMBERED = re.compile(r"(?:^|/)(?:[vm]?\d+[\d._]*[_-]|\d+\.|version\d)[^/]*\Z", re.I)
_MEANT_TO_CHANGE = re.compile(
    r"R__|(?:schema|structure|current)\.|(?:db\.)?changelog(?:-master|-root)?\.[a-z]+$"
)
_FILE_REF = re.compile(rb"""\$ref["']?\s*:\s*+(?:[>|]-?\s++)?["']?+([^#"'\s][^#"'\r\n,}]*)""")
_VERSION_KEY = rb"""["']?\s*:\s*["']?[23]\b"""
_JSON_SECTION = re.compile(rb"""(?:paths|webhooks|channels|components)["']?\s*:\s*\{""")
_GRAPHQL_TYPE = re.compile(
    rb"(?:^|[}\"])[ \t]*(?:extend\s+)?(?:(?:type|interface|input|enum|union|scalar)\s+\w+|schema\s*[{@]|directive\s*@)",
    re.M,
)
_DDL = re.compile(
    rb"\b(?:(?:create|alter|drop|rename)\s+(?:\w+\s+){0,3}?"
    rb"(?:table|index|view|type|schema|sequence|function|procedure|trigger|database|domain|extension)|truncate\s+\w+|do\s+\$)",
    re.I,
)
_MIGRATION_CODE = re.compile(
    rb"^(?:down_revision\b|from alembic import .*\bop\b|class \w+\(.*migrations\.Migration\)"
    rb"|class \w+ < ActiveRecord::Migration|ActiveRecord::Schema|export class \w+ implements MigrationInterface"
    rb"|  use Ecto\.Migration|<databaseChangeLog)",
    re.M,
)


def type_of(kind: Kind) -> AssetType:
    return "ddl" if kind in ("sql", "code-migration") else "api"


def is_ignored(path: str, settings: ManifestSettings) -> bool:
    own = path.startswith(f"{layout.FOLDER}/")
    return own or "node_modules/" in path or _globs(*settings.ignore).covers(path)


def is_migration(path: str) -> bool:
    return bool(_MIGRATION_PATH.search(path) or _NUMBERED.search(path))


def runs_once(path: str) -> bool:
    """A migration that may not be edited, unlike a repeatable one, a dump of the schema or a list of others."""
    return is_migration(path) and not _MEANT_TO_CHANGE.match(posixpath.basename(path))


def is_likely(path: str, settings: ManifestSettings) -> bool:
    """By its name alone, for hooks, which cannot open every source file that an agent writes."""
    name = path.lower()
    if name.endswith(_TELLING_SUFFIXES) or _TELLING_WORDS.search(name):
        return True
    return any(_globs(*patterns).covers(path) for patterns in settings.assets.values())


def kind_of(path: str, read: Callable[[], bytes], settings: ManifestSettings) -> Kind | None:
    """`read` is called only for a name that could be an asset's."""
    if is_ignored(path, settings):
        return None
    if kind := _by_content(path, read):
        return kind
    if _globs(*settings.assets.get("ddl", ())).covers(path):
        return "sql" if path.lower().endswith(_SQL_SUFFIXES) or _is_sql(path, read) else "code-migration"
    if _globs(*settings.assets.get("api", ())).covers(path):
        return "openapi" if declares(read(), b"openapi", b"swagger") else "other-api"
    return None


def declares(data: bytes, *keys: bytes) -> bool:
    """Whether a YAML or JSON document starts a description with one of these keys, even if it does not parse."""
    starts = (found.start() for key in keys for found in re.finditer(key + _VERSION_KEY, data))
    # In JSON the indentation says nothing, so the key alone could be a dependency in package.json.
    if re.match(rb"(?:\xef\xbb\xbf)?\s*\{", data):
        return next(starts, None) is not None and bool(_JSON_SECTION.search(data))
    befores = (
        data[max(0, start - 4) : start].rstrip(b"\"'").removeprefix(b"\xef\xbb\xbf") for start in starts
    )
    return any(before[-1:] in (b"", b"\n", b"\r") for before in befores)


def reached(root: str, read: Callable[[str], bytes]) -> set[str]:
    """A description, and every file that it leads to by $ref."""
    found, pending = {root}, [root]
    for path in pending:
        for address in set(_FILE_REF.findall(read(path))):
            relative = unquote(address.decode(errors="replace").strip())
            target = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), relative)).lstrip("/")
            if "://" not in relative and target not in found:
                found.add(target)
                pending.append(target)
    return found


def _by_content(path: str, read: Callable[[], bytes]) -> Kind | None:
    name = posixpath.basename(path).lower()
    if name.endswith(DATA_SUFFIXES):
        data = _ascii(read())
        if declares(data, b"openapi", b"swagger"):
            return "openapi"
        if declares(data, b"asyncapi"):
            return "other-api"
        return "code-migration" if re.match(rb"\W*databaseChangeLog", data) else None
    if name.endswith(".proto"):
        return "protobuf"
    if name.endswith(GRAPHQL_SUFFIXES):
        return "graphql" if _GRAPHQL_TYPE.search(_ascii(read())) or name.startswith("schema") else None
    if name.endswith(_OTHER_SUFFIXES):
        return "other-api"
    if name.endswith(_SQL_SUFFIXES):
        return "sql" if is_migration(path) or _DDL.search(_ascii(read())) else None
    if name.endswith(".prisma"):
        return "code-migration"
    if name.endswith(_CODE_SUFFIXES):
        numbered = _MIGRATION_PATH.search(path) and _NUMBERED.search(path)
        return "code-migration" if numbered or _MIGRATION_CODE.search(read()) else None
    return None


def _is_sql(path: str, read: Callable[[], bytes]) -> bool:
    return not path.endswith((*_CODE_SUFFIXES, *DATA_SUFFIXES)) and bool(_DDL.search(read()))


def _ascii(data: bytes) -> bytes:
    """A contract saved as UTF-16 is still a contract, whose encoding the analysis then reports."""
    return (
        data[2:].replace(b"\0", b"")
        if data[:2] in (b"\xff\xfe", b"\xfe\xff")
        else data.removeprefix(b"\xef\xbb\xbf")
    )


@functools.lru_cache(maxsize=64)
def _globs(*patterns: str) -> PathSet:
    # As in .gitignore, a glob with no folder in it matches at any depth.
    return PathSet(f"**/{one}" if "/" not in one and "*" in one else one for one in patterns)
