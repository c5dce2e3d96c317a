"""What one chat may read of one source."""

from dataclasses import replace
from fnmatch import fnmatchcase

from agent.guard.secrets import is_secret
from agent.question import Rights
from agent.sources.schema import Relation, Schema
from agent.sources.source import SourceOptions


def matches(patterns: tuple[str, ...], *names: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns for name in names)


class Access:
    def __init__(self, schema: Schema, options: SourceOptions, rights: Rights) -> None:
        self.schema = schema
        self.tables = {
            key: replace(r.table, columns=tuple(c for c in r.table.columns if not is_secret(c, r.table, ())))
            for key, r in schema.relations.items()
            if not r.is_partition and (rights.tables is None or matches(rights.tables, key))
        }

    def is_plain_view(self, relation: Relation) -> bool:
        return False
