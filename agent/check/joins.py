"""Are the tables joined along their keys?"""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, walk_in_scope

from agent.check.inflation import Side, idle, inflated
from agent.plan.parsed import Parsed
from agent.read import conventions
from agent.read.reading import Reading
from agent.read.words import stems
from agent.run.database import Database
from agent.sources.catalog import Column


async def faults(parsed: Parsed, reading: Reading, database: Database) -> list[str]:
    found = []
    for scope in parsed.scopes:
        if isinstance(scope.expression, exp.Select):
            pairs = [*_equalities(scope, parsed), *_by_name(scope, parsed)]
            found += [*_off_the_keys(pairs, parsed), *_unjoined(scope, parsed)]
            found += idle(scope, pairs, parsed, reading)
            found += await inflated(scope, pairs, parsed, reading, database)
    return found


def _equalities(scope: Scope, parsed: Parsed) -> Iterator[tuple[Side, Side]]:
    for node in walk_in_scope(scope.expression):
        other = node.expression if isinstance(node, exp.EQ) else None
        if isinstance(node, exp.In) and (query := node.args.get("query")):
            other = query.unnest().selects[0].unalias()
        if other and (left := parsed.origin(node.this)) and (right := parsed.origin(other)):
            yield left, right


def _by_name(scope: Scope, parsed: Parsed) -> Iterator[tuple[Side, Side]]:
    """What USING and NATURAL JOIN compare."""
    tables = [(alias, table) for alias, s in parsed.sources(scope).items() if (table := parsed.table(s))]
    joins = {join.this.alias_or_name.lower(): join for join in scope.expression.args.get("joins", ())}
    for index, (alias, table) in enumerate(tables):
        join = joins.get(alias, exp.Join())
        named = table.columns if join.method == "NATURAL" else join.args.get("using") or ()
        for own in filter(None, (table.column(one.name) for one in named)):
            earlier = ((a, column) for a, other in tables[:index] if (column := other.column(own.name)))
            if left := next(earlier, None):
                yield left, (alias, own)


def _targets(column: Column, parsed: Parsed) -> set[tuple[str, str]]:
    """The column itself and the keys that it refers to."""
    found = {(column.table, column.name)}
    for _ in range(2):
        found |= {
            (join.parent, parent)
            for join in parsed.catalog.joins
            for child, parent in zip(join.child_columns, join.parent_columns, strict=True)
            if (join.child, child) in found
        }
    return found


def _is_key(column: Column, parsed: Parsed) -> bool:
    return column.name in parsed.catalog.tables[column.table].primary_key


def _off_the_keys(pairs: list[tuple[Side, Side]], parsed: Parsed) -> Iterator[str]:
    for (_, left), (_, right) in pairs:
        ours, theirs = _targets(left, parsed), _targets(right, parsed)
        if ours & theirs:
            continue
        placed = [len(t) > 1 or _is_key(c, parsed) for t, c in ((ours, left), (theirs, right))]
        same_name = left.name.lower() == right.name.lower() and left.name.lower() != "id"
        same_name |= any(stems(a.name) == stems(b.table) for a, b in ((left, right), (right, left)))
        joined_otherwise = any({j.child, j.parent} == {left.table, right.table} for j in parsed.catalog.joins)
        mixed = conventions.is_numeric(left) != conventions.is_numeric(right)
        unlikely = joined_otherwise or (mixed and not _holds_digits(left, right))
        if not same_name and (all(placed) or (any(placed) and unlikely)):
            names = f"{left.table}.{left.name} with {right.table}.{right.name}"
            yield f"It matches {names}, which are not linked."


def _holds_digits(*columns: Column) -> bool:
    return any(value.isdigit() for column in columns for value in column.values[:3])


def _unjoined(scope: Scope, parsed: Parsed) -> Iterator[str]:
    select = scope.expression
    if all(output.find(exp.Distinct) for output in select.expressions):
        return  # repeats can't change such a count
    tied: set[str] = set()
    for test in walk_in_scope(select):
        if isinstance(test, exp.Predicate):
            aliases = {(parsed.origin(c) or (c.table.lower(),))[0] for c in test.find_all(exp.Column)}
            tied |= aliases if len(aliases) > 1 else set()
    for join in select.args.get("joins", ()):
        explicit = join.args.get("using") or join.method or join.kind == "CROSS"
        if (
            (table := parsed.table(join.this))
            and not explicit
            and join.this.alias_or_name.lower() not in tied
        ):
            yield f"It joins {table.name} on no key."
