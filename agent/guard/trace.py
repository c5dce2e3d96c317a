"""Follow a query's structure, to find all that it reads and where each hidden column flows.

A general SQL parser is the wrong tool here: sqlglot drops the column from `date_trunc(secret, now())`,
and takes `(TABLE users)` for a column. This one knows only how queries nest, and passes over no token.
"""

from collections.abc import Callable, Iterable, Mapping

from agent.errors import QueryError, RefusedError
from agent.guard.clauses import column_names, definitions, has_position, labelled, select_clauses, table_alias
from agent.guard.expressions import Expressions, Findings
from agent.guard.scope import CLEAN, Cte, Field, Range, Scope, Secrets, Shape, combined, loosely
from agent.guard.statement import (
    ENDINGS,
    SET_OPERATORS,
    Tokens,
    at,
    cut,
    dotted,
    is_query,
    is_star,
    split,
    syntax_error,
    walk,
)
from agent.guard.tokens import Token, Type
from agent.sources.schema import Relation, Schema

MAX_TABLES = 100
MAX_COLUMNS = 2000

_AFTER_SORT_KEY = ("", ",", "asc", "desc", "nulls", *ENDINGS["postgres"])
_SELECT_ALL = (Token(Type.SYMBOL, "*", 0, 0), Token(Type.WORD, "from", 0, 0))
_SYSTEM_PREFIXES = {
    "postgres": ("pg_", "information_schema"),
    "sqlite": ("sqlite_", "pragma_"),
    "mysql": ("mysql", "information_schema", "performance_schema", "sys"),
}

HiddenColumns = Callable[[Relation], Mapping[str, Secrets]]


def trace(tokens: Tokens, schema: Schema, hidden: HiddenColumns) -> tuple[Shape, Findings]:
    """A query's output, and all else that it touches."""
    tracer = _Tracer(schema, hidden)
    shape, found = tracer.query(tokens, Scope()), tracer.found
    for name in found.unbound if schema.dialect == "mysql" else tracer.late_bound:
        found.deciding |= combined(r.shape.secrets_of(name) for r in found.ranges)
    return shape, found


class _Tracer:
    def __init__(self, schema: Schema, hidden: HiddenColumns) -> None:
        self.found = Findings()
        self.late_bound: set[str] = set()  # SQLite looks these up wherever their CTE is used
        self._schema = schema
        self._dialect = schema.dialect
        self._hidden = hidden
        self._cte_names: set[str] = set()
        self._expressions = Expressions(schema, self.found, self.query)

    def query(self, tokens: Tokens, scope: Scope) -> Shape:
        if at(tokens, 0).word == "with":
            tokens, scope = self._with(tokens[1:], scope)
        *arms, last = split(tokens, *SET_OPERATORS)
        if not arms:
            return self._arm(tokens, scope)
        final, ending = cut(last, lambda index: last[index].word in ENDINGS[self._dialect])
        first, *others = [*arms, final]
        shapes = [self._arm(first, scope)]
        shapes += [self._arm(arm[at(arm, 0).word in ("all", "distinct") :], scope) for arm in others]
        self._decide(ending, scope.inner([Range("", shapes[0])]))
        only_appends = all(
            token.word == "union" and at(tokens, index + 1).word == "all"
            for index, token in enumerate(tokens)
            if token.word in SET_OPERATORS
        )
        lines_up = all(shape.is_exact and len(shape.fields) == len(shapes[0].fields) for shape in shapes)
        if not (only_appends and lines_up) or at(ending, 0).word == "order":
            self.found.deciding |= combined(shape.secrets for shape in shapes)
            return shapes[0]
        columns = zip(*(shape.fields for shape in shapes), strict=True)
        return Shape(tuple(Field(column[0].name, combined(f.secrets for f in column)) for column in columns))

    def _with(self, tokens: Tokens, outer: Scope) -> tuple[Tokens, Scope]:
        is_recursive = at(tokens, 0).word == "recursive" and at(tokens, 1).word != "as"
        defined, tokens = definitions(tokens[is_recursive:])
        for name, *_ in defined if self._dialect == "mysql" else ():
            # Servers differ on a CTE's reach and on its letter case, so it may not stand for anything else.
            if self._schema.find(name) or loosely(name) in self._cte_names:
                raise QueryError(f"The name {name} is taken by a table or another CTE; rename the CTE.")
            self._cte_names.add(loosely(name))
        ctes = {name: Cte(Shape(tuple(map(Field, columns)), is_exact=False)) for name, columns, *_ in defined}
        scope = Scope([], outer.ctes | (ctes if is_recursive or self._dialect == "sqlite" else {}), outer)
        for name, columns, body, extras in defined:
            cte, known = ctes[name], len(self.found.unbound)
            shape = self.query(body, Scope([], scope.ctes) if self._dialect == "sqlite" else scope)
            if self._dialect == "sqlite":
                self.late_bound.update(self.found.unbound[known:])
            if cte.is_used_early or extras:
                self.found.deciding |= shape.secrets
                self._decide(extras, scope)
                shape = Shape(shape.fields, shape.is_exact and not extras)  # SEARCH and CYCLE add columns
            cte.shape, cte.is_traced = self._renamed(shape, columns), True
            scope.ctes[name] = cte
        return tokens, scope

    def _arm(self, tokens: Tokens, scope: Scope) -> Shape:
        first = at(tokens, 0)
        if first.is_parenthesised and (len(tokens) == 1 or tokens[1].word in ENDINGS[self._dialect]):
            # An ORDER BY outside the brackets sees the tables within.
            return self.query([*first.inner, *tokens[1:]], scope)
        if first.word == "select":
            return self._select(tokens[1:], scope)
        if first.word == "table":
            return self._select([*_SELECT_ALL, *tokens[1:]], scope)
        if first.word == "values":
            self._decide(tokens[1:], scope)
            return Shape(is_exact=False)
        if not first.word:
            raise syntax_error(first.text)
        raise RefusedError(f"Only a SELECT query may run, not {first.word[:20].upper()}.")

    def _select(self, tokens: Tokens, outer: Scope) -> Shape:
        is_distinct = at(tokens, 0).word == "distinct"
        tokens = tokens[is_distinct or at(tokens, 0).word == "all" :]
        distinct_on = tokens[:2] if at(tokens, 0).word == "on" else ()
        items, tables, rest = select_clauses(tokens[len(distinct_on) :], self._dialect)
        ranges = self._from(tables, outer) if tables else []
        merges_columns = any(token.word in ("using", "natural") for token in walk(tables))
        known = len(self.found.unbound)
        shape = _side_by_side(
            self._item(item, outer.inner(ranges), merges_columns) for item in split(items, ",") if item
        )
        if self._dialect == "mysql":  # a subquery in the list may name another item
            self.found.deciding |= combined(map(shape.secrets_of, self.found.unbound[known:]))
        if (is_distinct and not distinct_on) or has_position(distinct_on, rest):
            self.found.deciding |= shape.secrets
        labels = Range("", shape, is_covered=True)
        self._decide([*distinct_on, *self._without_sort_labels(rest, shape)], outer.inner([*ranges, labels]))
        return shape

    def _item(self, item: Tokens, scope: Scope, merges_columns: bool) -> Shape:
        if len(item) == 1 and item[0].symbol == "*":
            return _side_by_side((r.shape for r in scope.ranges if not r.is_covered), not merges_columns)
        if len(item) == 3 and is_star(item, 1):
            named = [r for r in scope.ranges if r.name == item[0].text]
            if len(named) == 1 and not named[0].is_covered:
                return named[0].shape
        expression, name = labelled(item)
        if self._dialect == "mysql":  # `BINARY a` and `SQL_NO_CACHE *` only look like a value and a label
            expression = item
            if item[-1].symbol == "*" and not is_star(item, len(item) - 2):
                raise syntax_error(item[0].text)
        secrets = self._expressions.trace(expression, scope)
        flat = list(walk(expression))
        if any(is_star(flat, index) for index in range(len(flat))):  # it may spread into several columns
            self.found.deciding |= secrets
            return Shape(is_exact=False)
        if not name:  # the database names it by rules of its own, so we can't follow it further
            self.found.deciding |= secrets
        return Shape((Field(name, secrets),))

    def _without_sort_labels(self, rest: Tokens, output: Shape) -> Tokens:
        """In PostgreSQL, `count(*) AS users ... ORDER BY users` sorts by the count, not by a whole row."""
        before, order = cut(rest, lambda index: rest[index].word == "order" and self._dialect == "postgres")
        kept = list(before)
        for index, token in enumerate(order):
            after = at(order, index + 1)
            is_key = (index == 2 or at(order, index - 1).symbol == ",") and token.is_name
            stands_alone = after.type is not Type.NAME and after.text in _AFTER_SORT_KEY
            if is_key and stands_alone and token.text in output.names:
                self.found.deciding |= output.secrets_of(token.text)
            else:
                kept.append(token)
        return kept

    def _from(self, tokens: Tokens, outer: Scope) -> list[Range]:
        scope, conditions = outer.inner([], is_settled=False), list[Tokens]()
        self._tables(tokens, scope, conditions)
        for condition in conditions:  # last, since SQLite lets them name tables further right
            self._decide(condition, scope)
        if any(token.word == "natural" for condition in conditions for token in condition):
            self.found.deciding |= _shared_secrets(scope.ranges)
        return scope.ranges

    def _tables(self, tokens: Tokens, scope: Scope, conditions: list[Tokens]) -> None:
        for part in split(tokens, ",", "join"):
            start = len(scope.ranges)
            found, rest = self._table(part, scope, conditions)
            alias, columns, rest = table_alias(rest, self._dialect)
            conditions.append(rest)
            if found is None and not alias:
                continue
            if found is None:  # a join in brackets, under a name of its own
                found = Range("", _side_by_side((r.shape for r in scope.ranges[start:]), is_exact=False))
                for covered in scope.ranges[start:]:
                    covered.is_covered = True
            for column in split(columns, ","):  # a function's columns may come with their types
                self.found.types.update(token.text for token in column[1:])
            shape = self._renamed(found.shape, column_names(columns))
            scope.ranges.append(Range(alias or found.name, shape, found.is_function))
            self.found.ranges.append(scope.ranges[-1])
            if len(self.found.ranges) > MAX_TABLES:
                raise RefusedError(f"The query has more than {MAX_TABLES} tables; simplify it.")

    def _table(self, tokens: Tokens, scope: Scope, conditions: list[Tokens]) -> tuple[Range | None, Tokens]:
        """One item of FROM, and what follows it. A join in brackets adds its own ranges to the scope."""
        prefix = at(tokens, 0).word if self._dialect == "postgres" else ""
        tokens = tokens[prefix in ("lateral", "only") :]
        first = at(tokens, 0)
        if first.is_parenthesised and is_query(first.inner):
            assert scope.outer
            shape = self.query(first.inner, scope if prefix == "lateral" else scope.outer)
            return Range("", shape), tokens[1:]
        if first.is_parenthesised:
            self._tables(first.inner, scope, conditions)
            return None, tokens[1:]
        if prefix in ("rows", "lateral") and [token.word for token in tokens[:2]] == ["rows", "from"]:
            conditions.append(tokens[2:3])
            self.found.types.update(token.text for token in walk(tokens[2:3]) if token.is_name)
            return _function_range(tokens[3:])
        names, end = dotted(tokens)
        if not at(tokens, end).is_parenthesised:
            return Range(names[-1], self._relation(names, scope)), tokens[end:]
        if self._dialect == "sqlite" and self._schema.find(names[-1]):  # a search index, with what to find
            conditions.append(tokens[end : end + 1])
            return Range(names[-1], self._relation(names, scope)), tokens[end + 1 :]
        conditions.append([Token(Type.NAME, names[0], first.start, first.end), *tokens[1 : end + 1]])
        return _function_range(tokens[end + 1 :])

    def _relation(self, names: list[str], scope: Scope) -> Shape:
        if len(names) == 1 and (cte := scope.ctes.get(names[0])):
            cte.is_used_early |= not cte.is_traced
            return cte.shape
        relation = self._schema.find(names[-1], ".".join(names[-2:-1]))
        if relation is None:
            if names == ["dual"] and self._dialect == "mysql":
                return Shape()
            if any(name.startswith(_SYSTEM_PREFIXES[self._dialect]) for name in names):
                raise RefusedError(f"The system catalog {'.'.join(names)} may not be read.")
            raise QueryError(f'table "{".".join(names)}" does not exist')
        self.found.relations.append(relation)
        hidden = self._hidden(relation)
        columns = [column.name for column in relation.table.columns]
        aliases = [name for name in hidden if name not in columns]  # of the row's id
        fields = (Field(self._schema.spell(name), hidden.get(name, CLEAN)) for name in columns + aliases)
        return Shape(tuple(fields), not aliases and not relation.has_invisible_columns)

    def _renamed(self, shape: Shape, names: list[str]) -> Shape:
        if not names:
            return shape
        if shape.is_exact and len(names) <= len(shape.fields):
            renamed = [Field(name, field.secrets) for name, field in zip(names, shape.fields, strict=False)]
            return Shape((*renamed, *shape.fields[len(names) :]))
        self.found.deciding |= shape.secrets
        return Shape(tuple(map(Field, names)), is_exact=False)

    def _decide(self, tokens: Tokens, scope: Scope) -> None:
        secrets = self._expressions.trace(tokens, scope)
        self.found.deciding |= secrets


def _function_range(rest: Tokens) -> tuple[Range, Tokens]:
    is_numbered = [token.word for token in rest[:2]] == ["with", "ordinality"]
    return Range("", Shape(is_exact=False), is_function=True), rest[2:] if is_numbered else rest


def _side_by_side(shapes: Iterable[Shape], is_exact: bool = True) -> Shape:
    fields: list[Field] = []
    for shape in shapes:
        fields += shape.fields
        is_exact &= shape.is_exact
        if len(fields) > MAX_COLUMNS:
            raise RefusedError(f"The query has more than {MAX_COLUMNS} columns; select fewer.")
    return Shape(tuple(fields), is_exact)


def _shared_secrets(ranges: list[Range]) -> Secrets:
    """What a NATURAL join may compare."""
    if not all(r.shape.is_exact and "" not in r.shape.names for r in ranges):
        return combined(r.shape.secrets for r in ranges)
    tainted = [r for r in ranges if r.shape.secrets]
    names = [(r, {name for other in ranges if other is not r for name in other.shape.names}) for r in tainted]
    return combined(r.shape.secrets_of(name) for r, others in names for name in others)
