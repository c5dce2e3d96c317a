"""One line on how a question was read, derived from the query itself."""

import re
from collections.abc import Iterator
from datetime import datetime

from sqlglot import exp

from agent.plan.parsed import Parsed, conjuncts, parameter, parse, unmark
from agent.plan.plan import Plan
from agent.read import conventions
from agent.read.window import Window
from agent.read.words import is_past, singular
from agent.sources.catalog import Catalog, Column, Kind, Table, per_catalog
from agent.word.periods import is_unfinished, period_text, zone_text

_FUNCTIONS = {exp.Sum: "total", exp.Avg: "average", exp.Min: "lowest", exp.Max: "highest"}
_SIGNS = {">": "over", "<": "under", ">=": "at least", "<=": "at most", "=": "exactly"}
_LONGEST_PART = 120


def describe(plan: Plan, catalog: Catalog, now: datetime) -> str:
    """Such as: "count of comments where approved, created Fri 1 Jan (Europe/Berlin)"."""
    parts, times = _describe(plan.sql, catalog)
    if times:
        periods = " and ".join(
            period_text(w, now) + so_far(w, parse(plan.sql, catalog), now) for w in plan.windows
        )
        stem, _, ending = times.rpartition("_")
        verb = stem if ending in ("at", "on") and stem.isalpha() and is_past(stem) else times
        within = "in " * bool(re.match(r"([A-Z][a-z]+ |Q\d )?\d{4}", periods))
        parts = (*parts, f"{verb} {within}{periods} ({zone_text(now)})")
    return ", ".join(parts)


def so_far(window: Window, parsed: Parsed, now: datetime) -> str:
    is_open = is_unfinished(window, now) and not any(map(conventions.may_lie_ahead, parsed.timed_columns))
    return " so far" * is_open


def outline(sql: str, catalog: Catalog) -> str:
    """The same with no dates, and with the columns of a list: enough to tell two readings apart."""
    parts, times = _describe(sql, catalog)
    parsed = parse(sql, catalog)
    listed = (
        []
        if parsed.tree.find(exp.AggFunc)
        else [_plain(output.unalias(), parsed) for output in parsed.tree.selects[:3]]
    )
    return f"{', '.join(listed)} of " * bool(listed) + ", ".join([*parts, *[f"by {times}"] * bool(times)])


def figure(expression: exp.Expr, parsed: Parsed) -> str | None:
    """What an aggregate works out, in words."""
    aggregates = [a for a in expression.find_all(exp.AggFunc) if not a.find_ancestor(exp.Where)]
    if part := _part_of_share(expression):
        whole, test = figure(part.this, parsed) or "", _condition(part.expression.this.unnest(), parsed)
        return f"percent of {whole.removeprefix('count of ')} with {test.removeprefix('with ')}"
    if len(aggregates) != 1:
        return _plain(expression.unalias(), parsed) if aggregates else None
    aggregate, argument = aggregates[0], aggregates[0].this
    if argument is None:
        return _plain(expression.unalias(), parsed)
    if isinstance(aggregate, exp.Count):
        if isinstance(argument, exp.Distinct):
            column = parsed.column(argument.expressions[0])
            table = parsed.catalog.tables[column.table] if column else None
            own_key = table and column and table.primary_key == (column.name,)
            return (
                f"count of {table.name}"
                if table and own_key
                else f"count of distinct {_plain(argument.expressions[0], parsed)}"
            )
        column = parsed.column(argument)
        if column is None:
            return f"count of {_counted(aggregate, parsed)}"
        return f"count of {column.name if column.nullable else column.table}"
    if type(aggregate) not in _FUNCTIONS:
        return _plain(expression.unalias(), parsed)
    stored = argument.this if isinstance(argument, exp.Cast) else argument
    function, text = _FUNCTIONS[type(aggregate)], _plain(stored, parsed)
    return f"{'sum of' if function == 'total' and text.startswith(function) else function} {text}"


def _part_of_share(expression: exp.Expr) -> exp.Filter | None:
    """Of `100 * count(*) FILTER (WHERE …) / count(*)`."""
    aggregates, part = list(expression.find_all(exp.AggFunc)), expression.find(exp.Filter)
    is_share = (
        len(aggregates) == 2
        and aggregates[0] == aggregates[1]
        and len(list(expression.find_all(exp.Filter))) == 1
    )
    scaled = part and part.parent
    if not (is_share and part and isinstance(scaled, exp.Mul) and scaled.this.name in ("100", "100.0")):
        return None
    return part if isinstance(scaled.parent, exp.Div) and scaled.arg_key == "this" else None


def _counted(count: exp.Expr, parsed: Parsed) -> str:
    """The table whose rows `count(*)` counts: among joined tables, the one that no other refers to."""
    scope = parsed.scope(count)
    tables = [parsed.table(source) for source in parsed.sources(scope).values()] if scope else []
    keys = [table.key for table in tables if table]
    parents = (
        {j.parent for j in parsed.catalog.joins if j.child in keys and j.child != j.parent}
        if keys[1:]
        else ()
    )
    finest = [key for key in keys if key not in parents]
    return finest[0] if len(finest) == 1 and len(keys) == len(tables) else "rows"


@per_catalog
def _describe(sql: str, catalog: Catalog) -> tuple[tuple[str, ...], str]:
    parsed = parse(sql, catalog)
    tree = parsed.tree
    figures = list(dict.fromkeys(filter(None, (figure(output, parsed) for output in tree.selects))))
    shares = [part.expression for part in map(_part_of_share, tree.selects) if part]
    clauses = [
        clause for clause in tree.find_all(exp.Where, exp.Join) if not any(clause is s for s in shares)
    ]
    tests = [test for clause in clauses for test in _tests(clause, parsed)]
    timed = [
        test for test in tests if any(p and p[1] != "now" for p in map(parameter, test.find_all(exp.Literal)))
    ]
    clocks = parsed.timed_columns
    plain = [test for test in tests if test not in timed or test.find(exp.Select)]
    plain = [test for test in plain if not _is_implied(test, timed)]
    conditions = list(dict.fromkeys(filter(None, (_condition(test, parsed) for test in plain))))
    keys = tree.args["group"].expressions if tree.args.get("group") else []
    groups = list(dict.fromkeys(_grouping(key, parsed, clocks) for key in keys))
    parts = [_subject(figures, groups, conditions, parsed), *_ranking(parsed, figures)]
    if _may_overlap(parsed):
        parts.append("a row may be in several groups")
    if any(conventions.is_cents(c) for div in tree.find_all(exp.Div) for c in parsed.columns(div.this)):
        parts.append("cents shown as whole units")
    times = dict.fromkeys(_time_name(column, figures, parsed) for column in clocks)
    return tuple(parts), " and ".join(times) or ("time" if timed else "")


def _subject(figures: list[str], groups: list[str], conditions: list[str], parsed: Parsed) -> str:
    """What is worked out, from which rows. A table that the figure or a group names is not named again."""
    tables = [table for table in parsed.tables if not any(_is_of(figure, table) for figure in figures)]
    head = " and ".join(figures)
    if tables and len(tables) == len(parsed.tables):
        head += " in " * bool(figures) + tables.pop(0).key
    own = next((table for table in parsed.tables if head.rpartition(" ")[2] == table.key), None)
    if own and len(parsed.scopes) == 1 and (alive := f"{own.name} not deleted") in conditions:
        head += " (not deleted)"
        conditions = [condition for condition in conditions if condition != alive]
    related = [condition for condition in conditions if condition.startswith("with ")]
    conditions = [condition for condition in conditions if condition not in related]
    others = [
        table.key
        for table in tables
        if singular(table.name) not in groups and not any(text.endswith(f" {table.name}") for text in related)
    ]
    head = (head or "computed") + f" with {' and '.join(others)}" * bool(others)
    head += f" {' and '.join(related)}" * bool(related)
    head += f" where {' and '.join(conditions)}" * bool(conditions)
    return head + f"{',' * bool(conditions)} per {' and '.join(groups)}" * bool(groups)


def _may_overlap(parsed: Parsed) -> bool:
    """Whether a total is grouped across a table that links its rows to many."""
    total = parsed.tree.find(exp.Sum)
    if not (total and parsed.tree.args.get("group") and len(parsed.scopes) == 1):
        return False
    keys = {table.key for table in parsed.tables}
    joins = [
        join
        for join in parsed.catalog.joins
        if {join.child, join.parent} <= keys and join.child != join.parent
    ]
    lowest = keys - {join.parent for join in joins}
    return bool(lowest - {column.table for column in parsed.columns(total)}) and len(keys) > 2


def _is_of(figure: str, table: Table) -> bool:
    return figure.endswith(f" {table.key}") or figure.startswith(f"percent of {table.key} ")


def _is_implied(test: exp.Expr, timed: list[exp.Expr]) -> bool:
    """A time that lies in the period is not NULL."""
    return any(
        isinstance(bound, exp.GTE | exp.LT)
        and bound.parent_select is test.parent_select
        and test.sql() in (f"NOT {bound.this.sql()} IS NULL", f"{bound.this.sql()} IS NOT NULL")
        for bound in timed
    )


def _time_name(column: Column, figures: list[str], parsed: Parsed) -> str:
    """With its table, if it could be taken for a column of the table that the line opens with."""
    counted = (table for table in parsed.tables if any(_is_of(figure, table) for figure in figures))
    subject = next(counted, parsed.tables[0])
    is_unclear = subject.key != column.table and subject.column(column.name)
    return f"{column.table}.{column.name}" if is_unclear else column.name


def _tests(clause: exp.Expr, parsed: Parsed) -> Iterator[exp.Expr]:
    """The conditions that choose rows; not those that only join tables along their one key, or add a name."""
    deciding = {
        c.table for part in parsed.tree.find_all(exp.Where, exp.Group) for c in part.find_all(exp.Column)
    }
    looks_up = isinstance(clause, exp.Join) and clause.this.alias_or_name not in deciding
    for test in conjuncts(clause if isinstance(clause, exp.Where) else clause.args.get("on")):
        sides = (
            [parsed.column(test.this), parsed.column(test.args.get("expression"))]
            if isinstance(test, exp.EQ)
            else []
        )
        if not (sides and all(sides)):
            yield test
            continue
        tables = {column.table for column in sides if column}
        keys = sum({join.child, join.parent} == tables for join in parsed.catalog.joins)
        if not keys or (keys > 1 and not looks_up):
            yield test


def _condition(test: exp.Expr, parsed: Parsed) -> str:
    if inner := test.find(exp.Select):
        if not test.find(exp.In, exp.Exists):
            return _plain(test, parsed)
        child, having = inner.find(exp.Table), inner.args.get("having")
        is_denied = isinstance(test, exp.Not)
        amount = "no" if is_denied else "some"
        if having:
            limit = _plain(having.this, parsed).removeprefix("COUNT(*) ")
            sign, _, number = limit.partition(" ")
            limit = f"{_SIGNS[sign]} {number}" if sign in _SIGNS else limit
            amount = f"not ({limit})" if is_denied else limit
        return f"with {amount} {child.name if child else 'rows'}"
    text, columns = _plain(test, parsed), set(parsed.columns(test))
    if len(columns) != 1:
        return text
    (column,) = columns
    table = parsed.catalog.tables[column.table]
    if column is conventions.deletion_mark(table) and re.search(r"IS NULL|NOT (?!NULL)", text):
        return f"{table.name} not deleted"
    select = test.parent_select
    is_listed = select and select.find_ancestor(exp.In) and parsed.column(select.selects[0]) is column
    if (column.name in table.primary_key or is_listed) and text.endswith("IS NOT NULL"):
        return ""
    text = re.sub(r"^\(?(\S+) IS NULL OR \1 >= :now\)?$", r"\1 has not come", text)
    labels = conventions.code_labels(column)
    return re.sub(r"(?<![\w-])-?\d+\b", lambda code: labels.get(code[0], code[0]), text)


def _grouping(key: exp.Expr, parsed: Parsed, clocks: list[Column]) -> str:
    if key.is_int and 0 < int(key.name) <= len(parsed.tree.selects):
        key = parsed.tree.selects[int(key.name) - 1].unalias()
    alias = next((output.alias for output in parsed.tree.selects if output.unalias() == key), "")
    column = parsed.column(key)
    if column is None:
        if alias and len(clocks) == 1 and set(parsed.columns(key)) == set(clocks):
            return alias  # the period names the column
        return " of ".join(filter(None, [alias, *(c.name for c in parsed.columns(key)[:1])])) or _plain(
            key, parsed
        )
    table = parsed.catalog.tables[column.table]
    names_a_row = column.name in table.primary_key or column in conventions.labels(table)
    return singular(table.name) if names_a_row else column.name


def _ranking(parsed: Parsed, figures: list[str]) -> list[str]:
    order, limit = parsed.tree.args.get("order"), parsed.tree.args.get("limit")
    if not isinstance(limit, exp.Limit):
        return []
    if not order:
        return [f"any {limit.expression.name}"]
    first = order.expressions[0]
    key = figure(first.this, parsed) or _plain(first.this, parsed)
    column = parsed.column(first.this)
    ends = ("earliest", "latest") if column and column.kind is Kind.TIME else ("bottom", "top")
    return [
        f"{ends[bool(first.args.get('desc'))]} {limit.expression.name}" + f" by {key}" * ([key] != figures)
    ]


def _plain(node: exp.Expr, parsed: Parsed) -> str:
    """SQL without its quotes, and with a table's name only where the column's alone would be unclear."""
    copy = node.copy()
    for original, column in zip(node.find_all(exp.Column), list(copy.find_all(exp.Column)), strict=True):
        if stored := parsed.column(original):
            shared = sum(bool(table.column(stored.name)) for table in parsed.tables) > 1
            column.set("this", exp.Var(this=stored.name))
            column.set("table", exp.Var(this=stored.table) if shared else None)
    text = unmark(copy.sql(parsed.catalog.dialect)).replace("< :now", "has passed")
    text = re.sub(r"^NOT (\S+) (IS|IN) ", lambda m: f"{m[1]} {'IS NOT' if m[2] == 'IS' else 'NOT IN'} ", text)
    return text if len(text) <= _LONGEST_PART else text[: _LONGEST_PART - 1] + "…"
