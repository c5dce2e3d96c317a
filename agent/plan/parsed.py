"""A query's syntax tree, with its names traced to the catalog. For reading it, never for guarding it."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope, walk_in_scope

from agent.errors import QueryError
from agent.sources.catalog import Catalog, Column, Table, per_catalog

PARAMETER = re.compile(r":(start|end|now)(\d?)")
_TEXT = r"""'[^']*'|"[^"]*"|--[^\n]*"""
_MYSQL_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|(?:#|--\s)[^\n]*"""
_COMMENT_OR_PARAMETER = rf"/\*.*?\*/|(?<![:\w])({PARAMETER.pattern})\b"
_MARK = "\ue000"  # no one types this, so a marked parameter can't be taken for a real string
COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In, exp.Like, exp.ILike)


class Parsed:
    """Parameters are held as marked strings, which parse wherever a value can stand."""

    def __init__(self, sql: str, catalog: Catalog) -> None:
        self.catalog = catalog
        pattern = f"{_MYSQL_TEXT if catalog.dialect == 'mysql' else _TEXT}|{_COMMENT_OR_PARAMETER}"
        self.text = re.sub(pattern, lambda m: f"'{_MARK}{m[1]}'" if m[1] else m[0], sql, flags=re.S)
        try:
            statements = [
                s for s in sqlglot.parse(self.text, dialect=catalog.dialect) if isinstance(s, exp.Query)
            ]
            self.tree = statements[0]
            if catalog.dialect == "mysql":
                _read_nulls_last(self.tree)
                _read_filters(self.tree)
            self.scopes = traverse_scope(self.tree)
        except (SqlglotError, IndexError, RecursionError) as error:
            raise QueryError("That is not a query that I can read.") from error
        self._scope_of = {
            id(node): scope for scope in self.scopes for node in walk_in_scope(scope.expression)
        }

    def scope(self, node: exp.Expr) -> Scope | None:
        return self._scope_of.get(id(node))

    def table(self, source: object) -> Table | None:
        return self.catalog.find(source.name, source.db) if isinstance(source, exp.Table) else None

    def sources(self, scope: Scope) -> dict[str, exp.Table | Scope]:
        """What a SELECT reads, by lower-case alias."""
        named = {alias.lower(): source for alias, source in scope.sources.items()}
        return {
            alias.lower(): named[alias.lower()] for alias, _ in scope.references if alias.lower() in named
        }

    @property
    def tables(self) -> list[Table]:
        """In the order that they are written, outermost first."""
        found = (
            self.table(source) for scope in reversed(self.scopes) for source in self.sources(scope).values()
        )
        return list(dict.fromkeys(table for table in found if table))

    @property
    def timed_columns(self) -> list[Column]:
        """Those that are compared with a period's bounds."""
        bounds = (
            node for node in self.tree.find_all(exp.Literal) if (p := parameter(node)) and p[1] != "now"
        )
        return list(dict.fromkeys(c for bound in bounds if bound.parent for c in self.columns(bound.parent)))

    def origin(self, node: exp.Expr | None) -> tuple[str, Column] | None:
        """The alias and the stored column behind a column reference, through subqueries too."""
        node = node.unnest() if node else None
        scope = self.scope(node) if isinstance(node, exp.Column) else None
        inside: list[Scope] = []
        while scope and isinstance(node, exp.Column):
            inside.append(scope)
            for alias, source in self.sources(scope).items():
                if (
                    source not in inside
                    and node.table.lower() in ("", alias)
                    and (column := self._column_in(source, node.name))
                ):
                    return alias, column
            scope = scope.parent
        return None

    def column(self, node: exp.Expr | None) -> Column | None:
        origin = self.origin(node)
        return origin[1] if origin else None

    def columns(self, node: exp.Expr) -> list[Column]:
        return [column for found in node.find_all(exp.Column) if (column := self.column(found))]

    def _column_in(self, source: exp.Table | Scope, name: str) -> Column | None:
        if isinstance(source, exp.Table):
            table = self.table(source)
            return table.column(name) if table else None
        for output in source.expression.selects if isinstance(source.expression, exp.Select) else ():
            if output.is_star:
                found = (self._column_in(inner, name) for inner in self.sources(source).values())
                return next(filter(None, found), None)
            if output.alias_or_name.lower() == name.lower():
                value = output.unalias()
                return self.column(value.this if isinstance(value, exp.Min | exp.Max) else value)
        return None

    def string(self, node: exp.Expr) -> str | None:
        """The text of a string. SQLite also takes a double-quoted name that names nothing for one."""
        if isinstance(node, exp.Literal):
            return node.name if node.is_string and not parameter(node) else None
        if (
            isinstance(node, exp.Column)
            and not node.table
            and node.this.args.get("quoted")
            and not self.column(node)
        ):
            aliases = {alias.alias.lower() for alias in self.tree.find_all(exp.Alias)}
            return None if node.name.lower() in aliases else node.name
        return None

    def tested_strings(self) -> Iterator[tuple[Column, exp.Expr, str]]:
        """Each string that a column is tested to be, or not to be."""
        for test in self.tree.find_all(exp.EQ, exp.NEQ, exp.In):
            sides = (
                [test.this, *test.expressions] if isinstance(test, exp.In) else [test.this, test.expression]
            )
            column = next(filter(None, map(self.column, sides)), None)
            for side in sides if column else ():
                if column and (text := self.string(side)) is not None:
                    yield column, side, text


def _read_nulls_last(tree: exp.Expr) -> None:
    """`ORDER BY x IS NULL, x` is how MySQL says `ORDER BY x NULLS LAST`."""
    for order in tree.find_all(exp.Order):
        for first, second in list(pairwise(order.expressions)):
            if first.this == second.this.is_(exp.null()) and not first.args.get("desc"):
                second.set("nulls_first", False)
                first.pop()


def _read_filters(tree: exp.Expr) -> None:
    """`sum(if(test, x, NULL))` is how MySQL says `sum(x) FILTER (WHERE test)`."""
    for aggregate in list(tree.find_all(exp.Count, exp.Sum, exp.Avg, exp.Min, exp.Max)):
        choice = _argument(aggregate)
        if isinstance(choice, exp.If) and isinstance(choice.args.get("false"), exp.Null):
            value = choice.args["true"]
            counts_rows = isinstance(choice.parent, exp.Count) and value.is_int
            choice.replace(exp.Star() if counts_rows else value)
            filtered = aggregate.replace(exp.Filter(expression=exp.Where(this=choice.this)))
            filtered.set("this", aggregate)


def written(tree: exp.Expr, dialect: str) -> str:
    """As text, with each FILTER spelt as the database needs it."""
    if dialect != "mysql":
        return tree.sql(dialect)
    holder = exp.Paren(this=tree.copy())
    for filtered in list(holder.find_all(exp.Filter)):
        argument = _argument(filtered.this)
        value = exp.Literal.number(1) if isinstance(argument, exp.Star) else argument.copy()
        argument.replace(exp.Anonymous(this="if", expressions=[filtered.expression.this, value, exp.null()]))
        filtered.replace(filtered.this)
    return str(holder.this.sql(dialect))


def _argument(aggregate: exp.Expr) -> exp.Expr:
    argument: exp.Expr = aggregate.this
    return argument.expressions[0] if isinstance(argument, exp.Distinct) else argument


@per_catalog
def parse(sql: str, catalog: Catalog) -> Parsed:
    """Shared, so its tree must not be changed."""
    return Parsed(sql, catalog)


def parameter(node: exp.Expr) -> re.Match[str] | None:
    marked = isinstance(node, exp.Literal) and node.name.startswith(_MARK)
    return PARAMETER.fullmatch(node.name[1:]) if marked else None


def unmark(sql: str) -> str:
    return re.sub(f"'{_MARK}(:\\w+)'", r"\1", sql)


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    if condition is None:
        return []
    condition = (condition.this if isinstance(condition, exp.Where | exp.Having) else condition).unnest()
    if isinstance(condition, exp.And):
        return conjuncts(condition.this) + conjuncts(condition.expression)
    return [condition]


def extent(node: exp.Expr) -> tuple[int, int]:
    """Where a literal or a column stands in the text."""
    parts = node.parts if isinstance(node, exp.Column) else [node]
    return parts[0].meta["start"], parts[-1].meta["end"] + 1


def splice(text: str, edits: dict[tuple[int, int], str]) -> str:
    """Change these stretches and no other character, since regenerating SQL can change its meaning."""
    for (start, end), replacement in sorted(edits.items(), reverse=True):
        text = text[:start] + replacement + text[end:]
    return unmark(text)
