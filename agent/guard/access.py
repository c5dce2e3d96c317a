"""What one chat may read of one source: which relations, and which of their columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from agent.errors import QueryError, RefusedError
from agent.guard.functions import ALLOWED
from agent.guard.scope import CLEAN, Secrets, combined
from agent.guard.secrets import is_secret
from agent.guard.statement import read_statement
from agent.guard.trace import trace
from agent.question import Rights, matches
from agent.read.conventions import may_mark_deletion
from agent.sources.catalog import Column, Kind, Table
from agent.sources.names import singulars, words
from agent.sources.options import SourceOptions
from agent.sources.schema import Function, Relation, Schema, reachable

_ROWID_NAMES = ("rowid", "oid", "_rowid_")


@dataclass(frozen=True)
class _Flow:
    """How hidden columns pass through a view."""

    columns: dict[str, Secrets] = field(default_factory=dict)
    tested: Secrets = CLEAN
    obstacle: str | None = None


class Access:
    def __init__(self, schema: Schema, options: SourceOptions, rights: Rights) -> None:
        self.schema = schema
        self.extra_functions = frozenset(name.lower() for name in options.allow_functions)
        self.functions = ALLOWED[schema.dialect] | self.extra_functions
        self._options = options
        self._rights = rights
        self._hide = options.hide_columns + rights.hidden_columns
        self._hidden: dict[Relation, dict[str, Secrets]] = {}
        self._flows: dict[Relation, _Flow] = {}

    @cached_property
    def tables(self) -> dict[str, Table]:
        """What may be read, without its hidden columns."""
        readable = [r for r in self.schema.relations.values() if not r.is_partition and not self.obstacle(r)]
        return {table.key: table for table in map(self._visible, readable) if table.columns}

    def obstacle(self, relation: Relation) -> str | None:
        """Why it may not be read, if so."""
        names = _names(self.schema.ancestry(relation))
        for allowed in (self._options.include or None, self._rights.tables):
            if allowed is not None and not matches(allowed, *names):
                return "it is not among the tables allowed here"
        # To name a view in `include` is to publish what it shows of an excluded table.
        exposed = [relation] if self._is_named(relation) else self.reached([relation])
        if self._options.exclude and any(matches(self._options.exclude, *self._kin(r)) for r in exposed):
            return "it is excluded, or holds the rows of a table that is"
        return next(filter(None, map(self._danger, self.reached([relation]))), None)

    def hidden_columns(self, relation: Relation) -> dict[str, Secrets]:
        """Each hidden column, with the hidden columns that it is made from."""
        if relation not in self._hidden:
            self._hidden[relation] = {}  # views can form a cycle, which the server refuses to read
            self._hidden[relation] = self._find_hidden(relation)
        return self._hidden[relation]

    def refused_function(self, functions: Iterable[Function]) -> str | None:
        listed = ALLOWED[self.schema.dialect]
        unlisted = (name for name, custom in functions if custom or name not in listed)
        return min((name for name in unlisted if name.lower() not in self.extra_functions), default=None)

    def reached(self, relations: Iterable[Relation]) -> tuple[Relation, ...]:
        """These and, through views, all that they read."""
        return reachable(relations, lambda relation: self.schema.lookup(relation.reads))

    def masked(self, relations: tuple[Relation, ...]) -> Secrets:
        hidden = combined(secrets for r in relations for secrets in self.hidden_columns(r).values())
        return hidden - combined(self._flow(relation).tested for relation in relations)

    def _visible(self, relation: Relation) -> Table:
        table, unseen = relation.table, relation.ungranted.union(self.hidden_columns(relation))
        if not unseen:
            return table
        columns = tuple(column for column in table.columns if column.name not in unseen)
        key = table.primary_key if unseen.isdisjoint(table.primary_key) else ()
        marks = [c for c in table.columns if c.name in unseen and may_mark_deletion(c)]
        return replace(table, columns=columns, primary_key=key, hides_deletions=bool(marks))

    def _danger(self, relation: Relation) -> str | None:
        if relation.is_opaque:
            return "it reads a system catalog, or something else that the guard can't follow"
        if relation.is_external and not self._is_named(relation):
            return f"the rows of {relation.table.key} come from elsewhere, so it must be named in include"
        if function := self.refused_function(relation.calls):
            return f"it may run the function {function}, which is not in allow_functions"
        if not relation.has_row_security and any(r.has_row_security for r in self.schema.ancestry(relation)):
            return "that would get round the row security of its parent"
        if relation.is_search_index and self.hidden_columns(relation):
            return "a search of it would cover a hidden column"
        return self._flow(relation).obstacle

    def _find_hidden(self, relation: Relation) -> dict[str, Secrets]:
        table, hidden = relation.table, dict(self._flow(relation).columns)

        def add(name: str, origins: Secrets) -> None:
            hidden[name] = hidden.get(name, CLEAN) | origins | {(table.key, name)}

        for column in table.columns:
            if self._is_hidden(relation, column) or self._refers_to_hidden(table, column):
                add(column.name, CLEAN)
        for parent in self.schema.lookup(relation.parents):
            for name, origins in self.hidden_columns(parent).items():
                if inherited := table.column(name):
                    add(inherited.name, origins)
        for _ in relation.generated:  # one generated column may be made from another
            for name, sources in relation.generated.items():
                if origins := combined(hidden.get(source, CLEAN) for source in sources):
                    add(name, origins)
        if self.schema.dialect == "sqlite" and len(table.primary_key) == 1 and table.primary_key[0] in hidden:
            hidden |= {
                alias: hidden[table.primary_key[0]] for alias in _ROWID_NAMES if not table.column(alias)
            }
        if self.schema.dialect == "mysql":  # there, `_rowid` is the first unique number
            numbers = [c.name for c in table.columns if c.unique and c.kind is Kind.INTEGER]
            if origins := combined(hidden.get(name, CLEAN) for name in numbers):
                hidden["_rowid"] = origins
        return hidden

    def _is_hidden(self, relation: Relation, column: Column) -> bool:
        def is_in(patterns: tuple[str, ...]) -> bool:
            tables = self._kin(relation) if patterns else ()
            return matches(patterns, column.name, *(f"{table}.{column.name}" for table in tables))

        by_default = is_secret(column, relation.table, self._table_nouns)
        return is_in(self._hide) or (by_default and not is_in(self._options.show_columns))

    def _refers_to_hidden(self, table: Table, column: Column) -> bool:
        """A foreign key holds copies of the values that it refers to."""
        for key, name in self._references.get((table.key, column.name), ()):
            parent = self.schema.relations[key]
            if (target := parent.table.column(name)) and self._is_hidden(parent, target):
                return True
        return False

    def _flow(self, relation: Relation) -> _Flow:
        if relation not in self._flows:
            is_tainted = any(map(self.hidden_columns, self.schema.lookup(relation.reads)))
            self._flows[relation] = self._trace_view(relation) if is_tainted else _Flow()
        return self._flows[relation]

    def _trace_view(self, view: Relation) -> _Flow:
        lost = _Flow(obstacle=f"the guard can't tell what {view.table.key} does with a hidden column")
        try:
            tokens = read_statement(view.definition, self.schema.dialect)
            output, found = trace(tokens, self.schema, self.hidden_columns)
        except (QueryError, RefusedError):
            return lost
        if found.deciding:
            return _Flow(obstacle="its rows depend on the hidden column {}.{}".format(*min(found.deciding)))
        if output.secrets and not (output.is_exact and len(output.fields) == len(view.table.columns)):
            return lost
        columns = zip(view.table.columns, output.fields, strict=False)
        return _Flow({column.name: f.secrets for column, f in columns if f.secrets}, frozenset(found.tested))

    def _is_named(self, relation: Relation) -> bool:
        named = {name.lower() for name in self._options.include}
        return bool(named) and any(name.lower() in named for name in _names(self.schema.ancestry(relation)))

    def _kin(self, relation: Relation) -> list[str]:
        """The names of every relation that shares rows with this one."""
        return _names((*self.schema.ancestry(relation), *self.schema.descent(relation)))

    @cached_property
    def _table_nouns(self) -> set[str]:
        names = [words(relation.table.name) for relation in self.schema.relations.values()]
        return {noun for name in names for start in range(len(name)) for noun in singulars(name[start:])}

    @cached_property
    def _references(self) -> dict[tuple[str, str], list[tuple[str, str]]]:
        references: dict[tuple[str, str], list[tuple[str, str]]] = {}
        for join in self.schema.foreign_keys:
            for own, other in zip(join.child_columns, join.parent_columns, strict=True):
                references.setdefault((join.child, own), []).append((join.parent, other))
        return references


def _names(relations: Iterable[Relation]) -> list[str]:
    return [name for r in relations for name in (r.table.name, f"{r.table.schema}.{r.table.name}")]
