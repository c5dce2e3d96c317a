"""SQL that runs, and quietly gives another result than its writer meant."""

from collections.abc import Iterator
from itertools import product

from sqlglot import exp

from agent.plan.parsed import Parsed, conjuncts
from agent.read import conventions
from agent.run.database import Database
from agent.sources.catalog import Kind

_FROM, _TO = (exp.GT, exp.GTE), (exp.LT, exp.LTE)


def faults(parsed: Parsed) -> Iterator[str]:
    for division in parsed.tree.find_all(exp.Div):
        whole = _is_whole(division.this, parsed) and _is_whole(division.expression, parsed)
        if whole and parsed.catalog.dialect != "mysql" and not _rounds_on_purpose(division):
            yield "It divides whole numbers, which drops the fraction; multiply by 1.0 first."
    for total in parsed.tree.find_all(exp.Sum, exp.Avg):
        if (column := parsed.column(total.this)) and conventions.is_identifier(column):
            yield f"It adds up {column.name}, which is an id."
    for select in parsed.tree.find_all(exp.Select):
        outputs = [output.unalias() for output in select.selects]
        totals = any(isinstance(output, exp.Count | exp.Sum | exp.Avg) for output in outputs)
        whole_table = not select.args.get("group") and not select.args.get("where")
        if totals and whole_table and any(map(parsed.column, outputs)):
            yield "It shows a column beside a total, with no GROUP BY."
        equalities = [test for test in conjuncts(select.args.get("where")) if isinstance(test, exp.EQ)]
        fixed = [origin for t in equalities if t.expression.is_string and (origin := parsed.origin(t.this))]
        if len(set(fixed)) < len(fixed):
            yield "It asks one column to hold two values at once."
        bounds = [
            t
            for t in conjuncts(select.args.get("where"))
            if isinstance(t, _FROM + _TO) and t.expression.is_number
        ]
        for low, high in product(bounds, bounds):
            is_range = isinstance(low, _FROM) and isinstance(high, _TO) and low.this == high.this
            if is_range and float(low.expression.sql()) > float(high.expression.sql()):
                yield f"No row can have both {low.sql()} and {high.sql()}."


def _rounds_on_purpose(division: exp.Div) -> bool:
    """As `(age / 10) * 10` does, to make bands."""
    bands = isinstance(division.parent, exp.Paren | exp.Mul) and division.expression.is_int
    return bool(division.find_ancestor(exp.Floor, exp.Group)) or (bands and not division.find(exp.AggFunc))


def _is_whole(node: exp.Expr, parsed: Parsed) -> bool:
    node = node.unnest()
    if isinstance(node, exp.Select):
        return _is_whole(node.selects[0].unalias(), parsed)
    if isinstance(node, exp.Add | exp.Sub | exp.Mul):
        return _is_whole(node.this, parsed) and _is_whole(node.expression, parsed)
    if isinstance(node, exp.Case):
        return all(_is_whole(branch.args["true"], parsed) for branch in node.args["ifs"])
    if isinstance(node, exp.Sum | exp.Min | exp.Max | exp.Filter | exp.Nullif | exp.Coalesce | exp.Window):
        column = parsed.column(node.this)
        widened = (
            isinstance(node, exp.Sum)
            and parsed.catalog.dialect == "postgres"
            and column
            and column.type == "bigint"
        )
        return not widened and _is_whole(node.this, parsed)
    column = parsed.column(node)
    return isinstance(node, exp.Count) or node.is_int or bool(column and column.kind is Kind.INTEGER)


async def not_in_over_nulls(parsed: Parsed, database: Database) -> list[str]:
    """One NULL in the list, and NOT IN keeps no row at all."""
    found = []
    for test in parsed.tree.find_all(exp.In):
        query = test.args.get("query")
        if not query or not isinstance(test.parent, exp.Not):
            continue
        select = query.unnest()
        column = parsed.column(select.selects[0].unalias())
        tested = [c for clause in select.find_all(exp.Where, exp.Join) for c in parsed.columns(clause)]
        at_risk = column and column.nullable and column not in tested
        if column and at_risk and await database.has_row(column, "WHERE {0} IS NULL"):
            found.append(f"Its NOT IN meets NULLs in {column.table}.{column.name}; use NOT EXISTS.")
    return found
