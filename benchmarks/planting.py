"""Copies of a right query, each with one fault of a known kind."""

import re
from collections.abc import Callable, Iterator

from sqlglot import exp

from agent.plan.parsed import Parsed, conjuncts, extent, splice, unmark, written
from agent.plan.spelling import literal, quote, table_name
from agent.sources.catalog import Catalog


def filter_dropped(sql: str, catalog: Catalog) -> Iterator[str]:
    for index in range(len(_filters(Parsed(sql, catalog)))):
        parsed = Parsed(sql, catalog)
        _filters(parsed)[index].replace(exp.true())
        yield unmark(written(parsed.tree, catalog.dialect))


def _filters(parsed: Parsed) -> list[exp.Expr]:
    """Conditions on one column; those on two are joins."""
    tests = [test for where in parsed.tree.find_all(exp.Where) for test in conjuncts(where)]
    return [test for test in tests if len(set(parsed.columns(test))) == 1]


def window_shifted(sql: str, catalog: Catalog) -> Iterator[str]:
    for step in ("7 days", "1 day", "1 month", "1 year"):
        shifted = re.sub(r"\bnow\(\)", f"(now() - interval '{step}')", sql, flags=re.IGNORECASE)
        yield re.sub(
            r"\bcurrent_date\b", f"(current_date - interval '{step}')::date", shifted, flags=re.IGNORECASE
        )
    yield re.sub(r"\b(?:19|20)\d\d\b", lambda year: str(int(year[0]) - 1), sql)


def value_swapped(sql: str, catalog: Catalog) -> Iterator[str]:
    parsed = Parsed(sql, catalog)
    for column, node, text in parsed.tested_strings():
        for other in [value for value in column.values if value.strip().lower() != text.lower()][:3]:
            yield splice(parsed.text, {extent(node): literal(other)})


def join_inflated(sql: str, catalog: Catalog) -> Iterator[str]:
    parsed, dialect = Parsed(sql, catalog), catalog.dialect
    if not isinstance(parsed.tree, exp.Select) or not parsed.tree.find(exp.Count, exp.Sum, exp.Avg):
        return
    for source in parsed.sources(parsed.scopes[-1]).values():
        table = parsed.table(source)
        for join in catalog.joins:
            child = catalog.tables[join.child]
            if table and join.parent == table.key and child not in parsed.tables:
                alias = (source.args.get("alias") or source).this.sql(dialect)
                keys = (quote(join.child_columns[0], dialect), quote(join.parent_columns[0], dialect))
                clause = f"JOIN {table_name(child, dialect)} AS extra ON extra.{keys[0]} = {alias}.{keys[1]}"
                yield parsed.tree.join(clause, dialect=dialect).sql(dialect)


FAULTS: dict[str, Callable[[str, Catalog], Iterator[str]]] = {
    "filter dropped": filter_dropped,
    "window shifted": window_shifted,
    "value swapped": value_swapped,
    "join inflated": join_inflated,
}
