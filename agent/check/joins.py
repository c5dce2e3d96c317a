"""Are the tables joined along their keys, and is anything added up more than once?"""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, walk_in_scope

from agent.plan.parsed import Parsed
from agent.read import conventions
from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.read.senses import Meaning
from agent.sources.catalog import Column

Side = tuple[str, Column]  # with its table's alias


def faults(parsed: Parsed, reading: Reading) -> Iterator[str]:
    for scope in parsed.scopes:
        if isinstance(scope.expression, exp.Select):
            pairs = list(_equalities(scope, parsed))
            yield from _off_the_keys(pairs, parsed)
            yield from _unjoined(scope, parsed)
            yield from _inflated(scope, pairs, parsed, reading)


def _equalities(scope: Scope, parsed: Parsed) -> Iterator[tuple[Side, Side]]:
    for node in walk_in_scope(scope.expression):
        other = node.expression if isinstance(node, exp.EQ) else None
        if isinstance(node, exp.In) and (query := node.args.get("query")):
            other = query.unnest().selects[0].unalias()
        if other and (left := parsed.origin(node.this)) and (right := parsed.origin(other)):
            yield left, right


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
        joined_otherwise = any({j.child, j.parent} == {left.table, right.table} for j in parsed.catalog.joins)
        mixed = conventions.is_numeric(left) != conventions.is_numeric(right)
        if not same_name and (
            all(placed) or (any(placed) and (joined_otherwise or (mixed and not _holds_digits(left, right))))
        ):
            yield f"It matches {left.table}.{left.name} with {right.table}.{right.name}, which are not linked."


def _holds_digits(*columns: Column) -> bool:
    return any(value.isdigit() for column in columns for value in column.values[:3])


def _unjoined(scope: Scope, parsed: Parsed) -> Iterator[str]:
    select = scope.expression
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


def _repeated(alias: str, pairs: list[tuple[Side, Side]], parsed: Parsed, tables: set[str]) -> str | None:
    """The table whose rows repeat each row of this alias: one reached by a step from one to many."""
    seen, frontier = {alias}, [alias]
    for near in frontier:
        for far in {b for (a, _), (b, _) in _both_ways(pairs) if a == near and b in tables} - seen:
            columns = [column for (a, _), (b, column) in _both_ways(pairs) if (a, b) == (near, far)]
            key = set(parsed.catalog.tables[columns[0].table].primary_key)
            refers = any(len(_targets(column, parsed)) > 1 for column in columns)
            if (
                refers
                and not any(c.unique for c in columns)
                and not (key and key <= {c.name for c in columns})
            ):
                return columns[0].table
            seen.add(far)
            frontier.append(far)
    return None


def _both_ways(pairs: list[tuple[Side, Side]]) -> list[tuple[Side, Side]]:
    return pairs + [(right, left) for left, right in pairs]


def _inflated(
    scope: Scope, pairs: list[tuple[Side, Side]], parsed: Parsed, reading: Reading
) -> Iterator[str]:
    stored = {
        alias: table for alias, source in parsed.sources(scope).items() if (table := parsed.table(source))
    }
    repeated = {alias: by for alias in stored if (by := _repeated(alias, pairs, parsed, set(stored)))}
    for aggregate in walk_in_scope(scope.expression):
        if not isinstance(aggregate, exp.Sum | exp.Avg | exp.Count) or isinstance(
            aggregate.this, exp.Distinct
        ):
            continue
        aliases = {
            origin[0] for column in aggregate.find_all(exp.Column) if (origin := parsed.origin(column))
        }
        if isinstance(aggregate, exp.Count):
            # Joined rows may be what is meant, unless the question says what it counts and they are not that.
            counted = _counted(reading)
            aliases = {alias for alias, table in stored.items() if table.key in counted}
            if len(repeated) == len(stored):
                aliases = set(stored)
            elif len(stored) > len(aliases) and _is_grouped_beyond(aliases, scope, parsed):
                continue
        if aliases and aliases <= repeated.keys():
            alias = min(aliases)
            yield f"Its join to {repeated[alias]} repeats rows of {stored[alias].name}, so the {aggregate.key} is off."


def _is_grouped_beyond(aliases: set[str], scope: Scope, parsed: Parsed) -> bool:
    """Grouping by the far side of a link table undoes the repeats: posts per tag."""
    group = scope.expression.args.get("group")
    keys = (
        [scope.expression.selects[int(k.name) - 1] if k.is_int else k for k in group.expressions]
        if group
        else []
    )
    origins = (parsed.origin(column) for key in keys for column in key.find_all(exp.Column))
    return any(origin and origin[0] not in aliases for origin in origins)


def _counted(reading: Reading) -> set[str]:
    """The table after "how many", or the only one named."""
    gist = reading.gist
    tables = [span for span in reading.links if all(sense.meaning is Meaning.TABLE for sense in span.best())]
    counts = [span.end for span in gist if span.cue is Cue.COUNT]
    named = [next((span for span in tables if span.start >= end), None) for end in counts] if counts else []
    named = named or (tables if len(tables) == 1 else [])
    return {sense.table for span in named if span for sense in span.best() if not sense.role}
