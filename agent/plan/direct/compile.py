"""A typed query as SQL, with `:start` and `:end` in place of its window's bounds."""

import re
from decimal import Decimal
from fractions import Fraction

import sqlglot
from sqlglot import exp

from agent.plan.direct.query import (
    Aggregate,
    Bucket,
    Compare,
    Condition,
    Defined,
    During,
    Either,
    Expression,
    Field,
    Query,
    Related,
    Test,
)
from agent.plan.parsed import written
from agent.plan.spelling import literal, quote, table_name
from agent.read.paths import Path
from agent.read.senses import Value
from agent.run.clocks import Zones, bucket, placeholder
from agent.sources.catalog import Catalog, Join, Kind

_FIGURE_NAMES = {"count": "distinct", "sum": "total", "avg": "average", "min": "lowest", "max": "highest"}


def compile_query(query: Query, catalog: Catalog, zones: Zones) -> str:
    """Columns are qualified only if the query turns out to read more than one table."""
    scope = _Scope(query.table, catalog, zones, [], qualified=False)
    sql = scope.select(query)
    if len(scope.taken) == 1:
        return sql
    return _Scope(query.table, catalog, zones, [], qualified=True).select(query)


class _Scope:
    """One FROM clause, which gains a join for each path that is used."""

    def __init__(self, table: str, catalog: Catalog, zones: Zones, taken: list[str], qualified: bool) -> None:
        self._catalog = catalog
        self._dialect = catalog.dialect
        self._zones = zones
        self._qualified = qualified
        self.taken = taken
        self._table = table
        self._aliases: dict[Path, str] = {(): self._new_alias(table)}
        self._counted: str = "*"

    def select(self, query: Query) -> str:
        if query.keep_empty:
            self._counted = self._column((), query.keep_empty.child_columns[0])
        outputs = self._outputs(query)
        kept = (query.keep_empty,)
        outer = [c for c in query.where if not query.keep_empty or _path(c)[:1] == kept]
        inner = [self._condition(c) for c in query.where if c not in outer]
        where = [self._condition(condition) for condition in outer]
        if query.cases:
            where.append(self._condition(Either(tuple(case for _, case in query.cases))))
        clauses = [f"WHERE {' AND '.join(where)}"] if where else []
        if query.group:
            clauses.append("GROUP BY " + ", ".join(map(self._expression, query.group)))
        if query.having:
            clauses.append("HAVING " + self._test(self._expression(query.having[0]), query.having[1]))
        if query.order:
            clauses.append("ORDER BY " + self._order(query.order, query.descending))
        if query.limit:
            clauses.append(f"LIMIT {query.limit}")
        source = self._from_parent(query.keep_empty, inner) if query.keep_empty else self._from()
        return " ".join(
            ["SELECT" + " DISTINCT" * query.distinct, ", ".join(outputs), "FROM", source, *clauses]
        )

    def _outputs(self, query: Query) -> list[str]:
        if query.cases:
            return [
                f"{self._expression(query.select[0], self._condition(case))} AS {self._heading(label)}"
                for label, case in query.cases
            ]
        outputs, names = [], [shown.column.name for shown in query.select if isinstance(shown, Field)]
        for expression in query.select:
            sql, name = self._expression(expression), self._name(expression)
            if isinstance(expression, Field) and expression.path and names.count(expression.column.name) > 1:
                name = name or f"{_role(expression.path)} {expression.column.name}"
            if query.share and isinstance(expression, Aggregate):
                part = self._expression(expression, self._condition(query.share))
                sql, name = f"round(100.0 * {part} / nullif({sql}, 0), 2)", "percent"
            outputs.append(f"{sql} AS {self._heading(name)}" if name else sql)
        return outputs

    def _heading(self, name: str) -> str:
        return quote(name, self._dialect) if self._dialect == "mysql" else quote(name)

    def _name(self, expression: Expression) -> str:
        match expression:
            case Bucket(grain=name) | Defined(name=name):
                return name
            case Aggregate(function, field, _, name):
                own = _label(field) if field else ""
                named = own.lower().startswith(_FIGURE_NAMES[function])
                return name or (own if named else f"{_FIGURE_NAMES[function]} {own}")
            case Field(column, path, divisor):
                if path and column.name.lower() in ("name", "title"):
                    return _role(path)
                return _label(expression) if divisor != 1 else ""

    def _order(self, expression: Expression, descending: bool) -> str:
        nulls_first = descending == (self._dialect == "postgres")
        match expression:
            case Field(column, path):
                nullable = column.nullable or bool(path)
            case Aggregate(function):
                nullable = function != "count"
            case _:
                nullable = isinstance(expression, Defined)
        sql = self._expression(expression)
        if nullable and nulls_first and self._dialect == "mysql":
            return f"{sql} IS NULL, {sql}"
        return sql + " DESC" * descending + " NULLS LAST" * (nullable and nulls_first)

    def _expression(self, expression: Expression, only: str = "") -> str:
        match expression:
            case Field(column, path, divisor):
                return _divided(self._column(path, column.name), divisor)
            case Bucket(field, grain):
                sql = self._column(field.path, field.column.name)
                return bucket(sql, field.column, grain, self._dialect, self._zones)
            case Defined():
                return self._defined(expression, only)
            case Aggregate(function, field, distinct):
                argument = self._column(field.path, field.column.name) if field else self._counted
                if field and function == "sum" and (self._dialect, field.column.type) == ("postgres", "real"):
                    argument = f"CAST({argument} AS float8)"  # or the sum would keep only six digits
                if only and self._dialect == "mysql":  # it has no FILTER
                    argument, only = f"if({only}, {1 if argument == '*' else argument}, NULL)", ""
                sql = f"{function}({'DISTINCT ' * distinct}{argument})"
                sql += f" FILTER (WHERE {only})" if only else ""
                if function == "sum" and self._counted != "*":
                    sql = f"coalesce({sql}, 0)"
                return _divided(sql, field.divisor, function != "avg") if field and not distinct else sql

    def _defined(self, term: Defined, only: str = "") -> str:
        tree = sqlglot.parse_one(term.sql, dialect=self._dialect)
        alias = self._alias(term.path)
        for column in tree.find_all(exp.Column):
            if self._qualified and not column.find_ancestor(exp.Select):
                column.set("table", exp.Var(this=alias))
        for aggregate in list(tree.find_all(exp.AggFunc)) if only else ():
            if isinstance(aggregate.parent, exp.Filter):
                where = aggregate.parent.expression
                where.set("this", exp.and_(where.this, exp.Var(this=only)))
            else:
                filtered = exp.Filter(this=aggregate.copy(), expression=exp.Where(this=exp.Var(this=only)))
                tree = filtered if aggregate is tree else tree
                aggregate.replace(filtered)
        return written(tree, self._dialect)

    def _condition(self, condition: Condition) -> str:
        match condition:
            case Compare():
                return self._compare(condition)
            case During(field, window, has_start, has_end):
                sql = self._column(field.path, field.column.name)
                bounds = [f"{sql} >= :{placeholder('start', window)}"] * has_start
                return " AND ".join(bounds + [f"{sql} < :{placeholder('end', window)}"] * has_end)
            case Either(options):
                return "(" + " OR ".join(map(self._condition, options)) + ")"
            case Defined(negated=negated):
                return f"({self._defined(condition)})" + " IS NOT TRUE" * negated
            case Related():
                return self._related(condition)

    def _compare(self, compare: Compare) -> str:
        column, test, negated = compare.field.column, compare.test, compare.negated
        sql = self._column(compare.field.path, column.name)
        if test.operator == "present":
            return f"{sql} IS {'NULL' if negated else 'NOT NULL'}"
        if test.operator == "happened":
            return f"({sql} IS NULL OR {sql} >= :now)" if negated else f"{sql} < :now"
        if not test.values:
            table = table_name(self._catalog.tables[column.table], self._dialect)
            average = f"(SELECT avg({quote(column.name, self._dialect)}) FROM {table})"
            return "NOT " * negated + f"{sql} {test.operator} {average}"
        if test.values[0] is True:
            return f"{sql} IS NOT TRUE" if negated else sql
        values: list[Value] = list(test.values)
        if column.kind is Kind.TEXT:
            values = [str(value) for value in values]
        elif (divisor := compare.field.divisor) != 1:
            values = [Decimal(value) * divisor.numerator / divisor.denominator for value in values]
        tested = self._test(sql, Test(test.operator, tuple(values)), negated)
        may_be_null = column.nullable or compare.field.path
        return f"({tested} OR {sql} IS NULL)" if negated and may_be_null and test.operator == "=" else tested

    def _test(self, sql: str, test: Test, negated: bool = False) -> str:
        values, denial = [literal(value, self._dialect) for value in test.values], "NOT " * negated
        if test.operator == "between":
            return f"{sql} {denial}BETWEEN {values[0]} AND {values[1]}"
        if test.operator == "like":
            like = "ILIKE" if self._dialect == "postgres" else "LIKE"
            text = "char" if self._dialect == "mysql" else "text"
            escape = " ESCAPE '!'" * ("!" in values[0] or "\\" in values[0])  # or a backslash would be one
            return f"CAST({sql} AS {text}) {denial}{like} {values[0]}{escape}"
        if len(values) > 1:
            return f"{sql} {denial}IN ({', '.join(values)})"
        opposites = {"=": "<>", ">": "<=", ">=": "<", "<": ">=", "<=": ">"}
        return f"{sql} {opposites[test.operator] if negated else test.operator} {values[0]}"

    def _related(self, related: Related) -> str:
        """Whichever of IN and EXISTS the database runs in one pass."""
        join, count, negated = related.join, related.count, related.negated
        key = self._column(related.path, join.parent_columns[0])
        child = _Scope(join.child, self._catalog, self._zones, self.taken, self._qualified)
        reference = child._column((), join.child_columns[0])
        where = [
            child._condition(condition) for condition in (*related.conditions, related.alive) if condition
        ]
        having = ""
        if count:  # a parent with no children has fewer than any number, and is in no group
            few = count.operator in ("<", "<=") or (count.operator != ">" and 0 in count.values)
            having = f" GROUP BY {reference} HAVING {self._test('count(*)', count, few)}"
            negated ^= few
        if negated and self._dialect == "postgres":
            where.insert(0, f"{reference} = {key}")
            return f"NOT EXISTS (SELECT 1 FROM {child._from()} WHERE {' AND '.join(where)}{having})"
        where += [f"{reference} IS NOT NULL"] * negated
        clause = f" WHERE {' AND '.join(where)}" * bool(where)
        return f"{key} {'NOT ' * negated}IN (SELECT {reference} FROM {child._from()}{clause}{having})"

    def _new_alias(self, table: str) -> str:
        alias = name = self._catalog.tables[table].name
        while alias.lower() in self.taken:
            alias = f"{name}{len(self.taken) + 1}" if alias == name else alias + "_"
        self.taken.append(alias.lower())
        return quote(alias, self._dialect)

    def _alias(self, path: Path) -> str:
        if path not in self._aliases:
            self._alias(path[:-1])
            self._aliases[path] = self._new_alias(path[-1].parent)
        return self._aliases[path]

    def _column(self, path: Path, name: str) -> str:
        alias = self._alias(path)
        return f"{alias}." * self._qualified + quote(name, self._dialect)

    def _source(self, path: Path) -> str:
        table = self._catalog.tables[path[-1].parent if path else self._table]
        alias = self._aliases[path]
        renamed = alias != quote(table.name, self._dialect)
        return table_name(table, self._dialect) + f" AS {alias}" * renamed

    def _on(self, path: Path) -> str:
        pairs = zip(path[-1].parent_columns, path[-1].child_columns, strict=True)
        return " AND ".join(f"{self._column(path, a)} = {self._column(path[:-1], b)}" for a, b in pairs)

    def _joins(self, paths: list[Path]) -> str:
        """LEFT where a reference may be NULL or unenforced, so that looking up a name never drops a row."""
        tables = self._catalog.tables

        def optional(join: Join) -> bool:
            column = tables[join.child].column(join.child_columns[0])
            return column is None or column.nullable or not join.declared or self._dialect == "sqlite"

        return "".join(
            f" {'LEFT ' * any(map(optional, path))}JOIN {self._source(path)} ON {self._on(path)}"
            for path in paths
        )

    def _from(self) -> str:
        return self._source(()) + self._joins([path for path in self._aliases if path])

    def _from_parent(self, join: Join, conditions: list[str]) -> str:
        above = [path for path in self._aliases if len(path) > 1 and path[0] == join]
        others = [path for path in self._aliases if path and path[0] != join]
        children = f"({self._source(())}{self._joins(others)})" if others else self._source(())
        on = " AND ".join([self._on((join,)), *conditions])
        return f"{self._source((join,))}{self._joins(above)} LEFT JOIN {children} ON {on}"


def _role(path: Path) -> str:
    role = re.sub(r"(?:_id|_ID|Id|ID)$", "", path[-1].child_columns[0])
    return role if len(role) > 1 else path[-1].parent  # Prisma calls a link's ends A and B


def _label(field: Field) -> str:
    return field.unit or re.sub(r"_?[cC]ents$", "", field.column.name) or "amount"


def _divided(sql: str, divisor: Fraction, is_whole: bool = True) -> str:
    if divisor.numerator == 1:
        return sql if divisor == 1 else f"{sql} * {divisor.denominator}"
    # Whole cents make two places exactly, where the database would pad them with zeros.
    return f"round({sql} / 100.0, 2)" if divisor == 100 and is_whole else f"{sql} / {divisor}.0"


def _path(condition: Condition) -> Path:
    match condition:
        case Compare(field) | During(field):
            return field.path
        case Related(path) | Defined(path=path):
            return path
        case Either(options):
            return min(map(_path, options), key=len)
