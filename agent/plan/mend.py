"""Put right what needs no model. A query with nothing to mend comes back exactly as it was written."""

import re
from contextlib import suppress

import sqlglot
from rapidfuzz import process
from rapidfuzz.distance import OSA
from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent.errors import QueryError
from agent.plan.parsed import Parsed, extent, splice
from agent.plan.spelling import literal, quote, table_name
from agent.read import conventions
from agent.read.lexicon import Lexicon
from agent.read.senses import LOOSE, PARTIAL, Meaning
from agent.read.words import name_words, singular, squash
from agent.sources.catalog import Column, Kind, Table

Edits = dict[tuple[int, int], str]

# Signs that a query was written for another database, and which.
_FOREIGN = {
    "postgres": {
        "sqlite": r"\b(?:strftime|julianday|ifnull|group_concat|iif)\s*\(",
        "mysql": r"`|\b(?:date_(?:format|sub|add)|datediff|curdate|year|month|day)\s*\(|\binterval\s+\d",
    },
    "sqlite": {
        "postgres": r"::|\bilike\b|\b(?:extract|to_char|string_agg|now)\s*\(",
        "mysql": r"\b(?:date_format|datediff|curdate|year|month|day|concat)\s*\(",
    },
    "mysql": {  # sqlglot's date_trunc for it starts weeks on another day, so that is left to the model
        "postgres": r"(?s)\A(?!.*date_trunc).*(?:::|\|\|\s*'|\bilike\b|\bnulls\s+last\b|\bstring_agg\s*\()"
    },
}


def mend(sql: str, lexicon: Lexicon) -> str:
    sql = _translated(sql, lexicon.catalog.dialect)
    with suppress(QueryError):  # the guard will say what is wrong with it
        for find_edits in (_table_names, _column_names, _stored_values):
            parsed = Parsed(sql, lexicon.catalog)
            if edits := find_edits(parsed, lexicon):
                sql = splice(parsed.text, edits)
    return sql


def _translated(sql: str, dialect: str) -> str:
    code = re.sub(r"'[^']*'", "''", sql)
    for foreign, sign in {**_FOREIGN[dialect], "tsql": r"^\s*select\s+top\s+\d|\bgetdate\s*\("}.items():
        if re.search(sign, code, re.IGNORECASE):
            with suppress(SqlglotError, ValueError):
                (translated,) = sqlglot.transpile(
                    sql, foreign, dialect, unsupported_level=sqlglot.ErrorLevel.RAISE
                )
                return translated
    return sql


def _loosely(name: str) -> str:
    return singular(squash(name))


def _finds(identifier: exp.Expr, name: str, dialect: str) -> bool:
    """Whether the database would take what is written for this name."""
    if dialect == "sqlite":
        return identifier.name.lower() == name.lower()
    if dialect == "mysql":  # on most servers only columns may be in any case
        is_column = isinstance(identifier.parent, exp.Column) and identifier.arg_key == "this"
        return identifier.name.lower() == name.lower() if is_column else identifier.name == name
    return name == (identifier.name if identifier.args.get("quoted") else identifier.name.lower())


def _span(identifier: exp.Expr) -> tuple[int, int]:
    return identifier.meta["start"], identifier.meta["end"] + 1


def _table_names(parsed: Parsed, lexicon: Lexicon) -> Edits:
    edits, dialect = {}, parsed.catalog.dialect
    for source in (source for scope in parsed.scopes for source in parsed.sources(scope).values()):
        if not isinstance(source, exp.Table) or not isinstance(source.this, exp.Identifier):
            continue
        table = parsed.table(source)
        if table is None and not source.db:
            alike = [t for t in parsed.catalog.tables.values() if _loosely(t.name) == _loosely(source.name)]
            if len(alike) == 1:  # the old name stays as an alias, since columns may be qualified by it
                alias = "" if source.alias else f" AS {source.this.sql(dialect)}"
                edits[_span(source.this)] = table_name(alike[0], dialect) + alias
        elif table and not _finds(source.this, table.name, dialect):
            edits[_span(source.this)] = quote(table.name, dialect)
    return edits


def _column_names(parsed: Parsed, lexicon: Lexicon) -> Edits:
    edits: Edits = {}
    outputs = {alias.alias.lower() for alias in parsed.tree.find_all(exp.Alias)}
    for node in parsed.tree.find_all(exp.Column):
        scope, is_output = parsed.scope(node), not node.table and node.name.lower() in outputs
        if scope is None or is_output or not isinstance(node.this, exp.Identifier):
            continue
        sources = parsed.sources(scope)
        stored = {alias: s for alias, s in sources.items() if isinstance(s, exp.Table) and parsed.table(s)}
        if origin := parsed.origin(node):
            edits |= _recased(node, origin[1], stored[origin[0]], parsed) if origin[0] in stored else {}
        elif len(stored) == len(sources) and not _is_outer(node, parsed):
            edits |= _rehomed(node, list(stored.values()), parsed, lexicon)
    return edits


def _recased(node: exp.Column, column: Column, source: exp.Table, parsed: Parsed) -> Edits:
    dialect = parsed.catalog.dialect
    names = [(node.this, column.name), (node.args.get("table"), _written(source, dialect))]
    return {
        _span(part): quote(name, dialect) for part, name in names if part and not _finds(part, name, dialect)
    }


def _rehomed(node: exp.Column, sources: list[exp.Table], parsed: Parsed, lexicon: Lexicon) -> Edits:
    """A column that isn't where it is said to be, if just one table has one like it; or else a string."""
    dialect = parsed.catalog.dialect
    alike = [(s, _column_like(table, node.name, lexicon)) for s in sources if (table := parsed.table(s))]
    owners = [(source, column) for source, column in alike if column]
    named = [(s, c) for s, c in owners if node.table.lower() in (s.alias_or_name.lower(), s.name.lower())]
    if len(named or owners) == 1:
        source, column = (named or owners)[0]
        return {extent(node): f"{quote(_written(source, dialect), dialect)}.{quote(column.name, dialect)}"}
    is_string = dialect == "postgres" and parsed.string(node) and lexicon.stored.find(node.name)
    return {extent(node): literal(node.name)} if is_string else {}


def _written(source: exp.Expr, dialect: str) -> str:
    """The name by which the database knows a table of the FROM clause."""
    identifier = (source.args.get("alias") or source).this
    name = str(identifier.name)
    return name if identifier.args.get("quoted") or dialect != "postgres" else name.lower()


def _is_outer(node: exp.Column, parsed: Parsed) -> bool:
    """It may belong to something that we can't see into: an outer subquery, a function, a whole row."""
    scope = parsed.scope(node)
    while scope:
        sources = parsed.sources(scope)
        if node.name.lower() in sources and not node.table:
            return True
        if any(not parsed.table(s) and node.table.lower() in ("", alias) for alias, s in sources.items()):
            return True
        scope = scope.parent
    return False


def _column_like(table: Table, name: str, lexicon: Lexicon) -> Column | None:
    """Another spelling, or the name less a prefix: `age` for `pet_age`."""
    alike = [column for column in table.columns if _loosely(column.name) == _loosely(name)]
    senses = (sense for sense in lexicon.find(name_words(name)) if sense.meaning is Meaning.COLUMN)
    shortened = {s.column for s in senses if s.column and s.table == table.key and s.cost <= PARTIAL}
    if not alike and _loosely(name) not in ("id", "name"):  # those would fit too many
        alike = [column for column in shortened if _loosely(column.name).endswith(_loosely(name))]
    return alike[0] if len(alike) == 1 else None


def _stored_values(parsed: Parsed, lexicon: Lexicon) -> Edits:
    edits = {}
    for column, node, text in parsed.tested_strings():
        codes = {squash(label): code for label, code in conventions.coded_values(column).items()}
        spelling = codes.get(squash(text), _stored_spelling(column, text, lexicon))
        if text not in column.values and spelling is not None:
            edits[extent(node)] = literal(spelling, parsed.catalog.dialect)
    return edits


def _stored_spelling(column: Column, text: str, lexicon: Lexicon) -> str | None:
    """Only where every value is known, or else the one written may exist as it is. Digits are never bent."""
    if column.kind is not Kind.TEXT or not column.all_values:
        return None
    senses = [sense for sense in lexicon.stored.find(text) if sense.column is column and sense.cost <= LOOSE]
    spellings = [str(value) for sense in senses for value in sense.values]
    if not spellings and len(text) > 5 and not any(map(str.isdigit, text)):
        near = process.extract(text, column.values, scorer=OSA.distance, processor=str.lower, score_cutoff=1)
        spellings = [value for value, _, _ in near if not any(map(str.isdigit, value))]
    return spellings[0] if len(spellings) == 1 else None
