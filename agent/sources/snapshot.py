"""One reading of a database, and all that is worked out from it for each set of rights."""

import copy
import hashlib
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Self

from agent.errors import RefusedError
from agent.guard.access import Access
from agent.guard.verdict import Verdict, judge
from agent.question import Rights
from agent.sources.catalog import Catalog, Join, Table
from agent.sources.joins import find_joins
from agent.sources.options import SourceOptions
from agent.sources.samples import Sample, with_sample
from agent.sources.schema import Relation, Schema


class Snapshot:
    def __init__(self, schema: Schema, options: SourceOptions, name: str) -> None:
        self.schema = schema
        self.samples: dict[str, Sample] = {}
        self._options = options
        self._name = name
        self._catalogs: dict[Rights, Catalog] = {}
        self.access = lru_cache(maxsize=256)(lambda rights: Access(schema, options, rights))
        self.judge = lru_cache(maxsize=512)(self._judge)

    def with_samples(self, samples: dict[str, Sample]) -> Self:
        snapshot = copy.copy(self)
        snapshot.samples, snapshot._catalogs = samples, {}
        return snapshot

    def catalog(self, rights: Rights) -> Catalog:
        if rights not in self._catalogs:
            self._catalogs[rights] = self._describe(rights)
        return self._catalogs[rights]

    @cached_property
    def version(self) -> str:
        """Drawn from the structure alone: no row count, sample or object id."""
        structure = [_structure(r) for _, r in sorted(self.schema.relations.items()) if not r.is_partition]
        settings = self._options.model_dump(exclude={"url", "description"})
        described = repr((structure, sorted(map(repr, self.schema.foreign_keys)), settings))
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    @cached_property
    def _joins(self) -> tuple[Join, ...]:
        return find_joins(self.schema)

    def _judge(self, sql: str, rights: Rights) -> Verdict:
        if not rights.allows(self._name):
            raise RefusedError(f"This chat may not use the source {self._name}.")
        return judge(sql, self.access(rights))

    def _describe(self, rights: Rights) -> Catalog:
        visible = self.access(rights).tables if rights.allows(self._name) else {}
        tables = {key: self._sampled(table) for key, table in visible.items()}
        names = {key: {column.name for column in table.columns} for key, table in tables.items()}
        joins = tuple(
            join
            for join in self._joins
            if names.get(join.child, set()).issuperset(join.child_columns)
            and names.get(join.parent, set()).issuperset(join.parent_columns)
        )
        return Catalog(self.schema.dialect, self.version, tables, joins)

    def _sampled(self, table: Table) -> Table:
        if table.key in self.samples:
            return with_sample(table, self.samples[table.key])
        # A view that was not run still stores its times as the tables under it do.
        clocks = {
            (column.name, column.type): column
            for key in self.schema.relations[table.key].reads
            if key in self.samples
            for column in with_sample(self.schema.relations[key].table, self.samples[key]).columns
            if column.clock
        }
        columns = [
            replace(column, kind=base.kind, clock=base.clock)
            if (base := clocks.get((column.name, column.type)))
            else column
            for column in table.columns
        ]
        return replace(table, columns=tuple(columns))


def _structure(relation: Relation) -> tuple[object, ...]:
    table = relation.table
    columns = [(c.name, c.type, c.nullable, c.unique, c.comment, c.values) for c in table.columns]
    return table.key, table.comment, table.primary_key, relation.definition, columns
