"""Does a join from one row to many make the query count, add up or list the same row several times?"""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, walk_in_scope

from agent.plan.parsed import Parsed
from agent.read import conventions
from agent.read.cues import RANKS, Cue
from agent.read.reading import Reading
from agent.read.senses import Meaning
from agent.read.words import is_past
from agent.run.database import Database
from agent.sources.catalog import Column

Side = tuple[str, Column]  # with its table's alias


async def inflated(
    scope: Scope, pairs: list[tuple[Side, Side]], parsed: Parsed, reading: Reading, database: Database
) -> list[str]:
    sources = parsed.sources(scope).items()
    tables = {alias: table.key for alias, source in sources if (table := parsed.table(source))}
    steps = [(a, b) for a, b in pairs + [(b, a) for a, b in pairs] if a[0] in tables and b[0] in tables]
    repeated = {alias: column for alias in tables if (column := _repeater(alias, steps, parsed))}
    found = []
    for aliases, what in _at_stake(scope, tables, repeated, parsed, reading):
        if aliases and aliases <= repeated.keys():
            many = repeated[min(aliases)]
            large = parsed.catalog.tables[many.table].is_large
            if large or await database.has_row(many, "GROUP BY {0} HAVING count({0}) > 1"):
                rows = tables[min(aliases)]
                found.append(f"Its join to {many.table} repeats rows of {rows}, so the {what} is off.")
    return found


def _repeater(alias: str, steps: list[tuple[Side, Side]], parsed: Parsed) -> Column | None:
    """The reference by which each row of this alias is joined to many."""
    reached = [alias]
    for near in reached:
        for far in sorted({b for (a, _), (b, _) in steps if a == near} - set(reached)):
            columns = [column for (a, _), (b, column) in steps if (a, b) == (near, far)]
            names, table = {column.name for column in columns}, parsed.catalog.tables[columns[0].table]
            refers = any(j.child == table.key and names & set(j.child_columns) for j in parsed.catalog.joins)
            is_key = table.primary_key and names >= set(table.primary_key)
            if refers and not is_key and not any(column.unique for column in columns):
                return columns[0]
            reached.append(far)
    return None


def _at_stake(
    scope: Scope, tables: dict[str, str], repeated: dict[str, Column], parsed: Parsed, reading: Reading
) -> Iterator[tuple[set[str], str]]:
    """For each figure, the aliases whose rows must come once each."""
    select = scope.expression
    aggregates = [node for node in walk_in_scope(select) if isinstance(node, exp.AggFunc)]
    for aggregate in aggregates:
        if isinstance(aggregate.this, exp.Distinct):
            continue
        if isinstance(aggregate, exp.Sum | exp.Avg) and not _is_tally(aggregate):
            yield _aliases(aggregate, parsed), aggregate.key
        elif isinstance(aggregate, exp.Count) and len(repeated) == len(tables):
            yield set(tables), "count"
        elif isinstance(aggregate, exp.Count):
            # Joined rows may be what is meant, unless the question counts something else.
            counted = {alias for alias, table in tables.items() if table in _counted(reading)}
            counted = _aliases(aggregate, parsed) & counted if aggregate.find(exp.Column) else counted
            if not any(a not in counted or _tells_apart(c, parsed) for a, c in _group_keys(select, parsed)):
                yield counted, "count"


def idle(scope: Scope, pairs: list[tuple[Side, Side]], parsed: Parsed, reading: Reading) -> Iterator[str]:
    """A join to children that nothing calls for: not the question, a column or a further join."""
    select = scope.expression
    joins = [join for join in select.args.get("joins", ()) if parsed.table(join.this)]
    needed = _aliases(select, parsed, outside=exp.Join)
    needed |= {alias for join in joins for alias in _aliases(join, parsed) - {_of(join)}}
    named = {sense.table for span in reading.links for sense in span.senses}
    subjects = {sense.table for span in reading.links for sense in span.best() if not sense.column}
    keys = _group_keys(select, parsed)
    for (alias, column), (parent, _) in pairs + [(b, a) for a, b in pairs]:
        is_child = reading.lexicon.paths.reference(column.table, column.name)
        if not is_child or alias in needed or alias not in map(_of, joins):
            continue
        beyond = reading.lexicon.paths.upward(column.table).keys() - {table.key for table in parsed.tables}
        if column.table in named or beyond & subjects:  # "shops with stock" need only the link to it
            continue
        is_tallied = any(a == parent and (reading.has(*RANKS) or _tells_apart(c, parsed)) for a, c in keys)
        if not (is_tallied or reading.unknown or reading.has(Cue.RELATES)):  # any such word may stand for it
            yield f"It joins {column.table}, which was not asked about, and so drops or repeats rows."


def _is_tally(total: exp.Expr) -> bool:
    """`sum(CASE WHEN … THEN 1 ELSE 0 END)` counts joined rows, whichever table it tests."""
    return isinstance(total.this, exp.Case) and all(
        branch.args["true"].is_int for branch in total.this.args["ifs"]
    )


def _of(join: exp.Join) -> str:
    return str(join.this.alias_or_name).lower()


def _aliases(node: exp.Expr, parsed: Parsed, outside: type[exp.Expr] | None = None) -> set[str]:
    columns = (c for c in node.find_all(exp.Column) if not (outside and c.find_ancestor(outside)))
    return {origin[0] for column in columns if (origin := parsed.origin(column))}


def _group_keys(select: exp.Expr, parsed: Parsed) -> list[Side]:
    group = select.args.get("group")
    outputs = dict(enumerate(select.expressions, 1))
    keys = [outputs.get(int(k.name), k) if k.is_int else k for k in group.expressions] if group else []
    return [
        origin for key in keys for column in key.find_all(exp.Column) if (origin := parsed.origin(column))
    ]


def _tells_apart(column: Column, parsed: Parsed) -> bool:
    """Grouped by this, the query counts each row's children."""
    table = parsed.catalog.tables[column.table]
    return column.unique or column.name in table.primary_key or column in conventions.labels(table)


def _counted(reading: Reading) -> set[str]:
    """The table after "how many" or before "count", or else the only one named."""
    nouns = [span for span in reading.links if not any(sense.values for sense in span.best())]
    named = [
        span
        for span in nouns
        if all(s.meaning is Meaning.TABLE for s in span.best()) and not is_past(span.text)
    ]
    counts = [span for span in reading.gist if span.cue is Cue.COUNT]
    if counts or len(named) > 1 or reading.has(*RANKS):
        named = [span for span in named if any(span.end == count.start for count in counts)]
        named = named or [span for count in counts for span in nouns if span.start >= count.end][:1]
    return {sense.table for span in named for sense in span.best() if not (sense.role or sense.column)}
