"""Cutting a query into its clauses, by reserved words alone."""

from typing import NamedTuple

from agent.guard.statement import (
    ENDINGS,
    NOTHING,
    Tokens,
    at,
    cut,
    dotted,
    name_of,
    split,
    syntax_error,
    walk,
)
from agent.guard.tokens import Type
from agent.sources.catalog import Dialect

_JOIN_WORDS = ("on", "using", "natural", "left", "right", "full", "inner", "cross", "outer")
_AFTER_TABLE = {
    "postgres": (*_JOIN_WORDS, "tablesample"),
    "sqlite": (*_JOIN_WORDS, "indexed", "not"),
    "mysql": tuple(word for word in _JOIN_WORDS if word != "full"),
}


class Definition(NamedTuple):
    name: str
    columns: list[str]
    body: Tokens
    extras: Tokens  # its SEARCH and CYCLE clauses


def definitions(tokens: Tokens) -> tuple[list[Definition], Tokens]:
    """What follows WITH, as the CTEs and the query that uses them."""
    found = []
    while True:
        name, has_columns = name_of(at(tokens, 0)), at(tokens, 1).is_parenthesised
        start = 1 + has_columns
        if at(tokens, start).word != "as":
            raise syntax_error(at(tokens, start).text)
        start += 1
        while at(tokens, start).is_name and tokens[start].text in ("not", "materialized"):
            start += 1
        if not at(tokens, start).is_parenthesised:
            raise syntax_error(at(tokens, start).text)
        end = start + 1
        for opening, closing in (("search", "set"), ("cycle", "using")):
            if at(tokens, end).word == opening:
                end = next((i + 2 for i in range(end, len(tokens)) if tokens[i].word == closing), len(tokens))
        columns = column_names(tokens[1].inner) if has_columns else []
        found.append(Definition(name, columns, tokens[start].inner, tokens[start + 1 : end]))
        if at(tokens, end).symbol != ",":
            return found, tokens[end:]
        tokens = tokens[end + 1 :]


def column_names(tokens: Tokens) -> list[str]:
    return [name_of(at(column, 0)) for column in split(tokens, ",")] if tokens else []


def table_alias(tokens: Tokens, dialect: Dialect) -> tuple[str, Tokens, Tokens]:
    """What follows an item of FROM, as its alias, its list of columns and its join condition."""
    alias, columns = "", NOTHING
    tokens = tokens[at(tokens, 0).word == "as" :]
    if tokens and tokens[0].word not in _AFTER_TABLE[dialect] and not tokens[0].is_parenthesised:
        if dialect == "mysql" and (tokens[0].word == "partition" or not tokens[0].is_name):
            raise syntax_error(tokens[0].text)
        alias, tokens = name_of(tokens[0]), tokens[1:]
    if at(tokens, 0).is_parenthesised:
        columns, tokens = tokens[0], tokens[1:]
    if tokens and tokens[0].word not in _AFTER_TABLE[dialect]:
        raise syntax_error(tokens[0].text)
    return alias, columns.inner, tokens


def has_position(distinct_on: Tokens, rest: Tokens) -> bool:
    """Whether a number may stand for an output column, as in ORDER BY 2."""
    before, order = cut(rest, lambda index: rest[index].word == "order")
    _, group = cut(before, lambda index: before[index].word == "group")
    keys = [*distinct_on, *split(group, "having")[0], *order]
    keys = [token for index, token in enumerate(keys) if at(keys, index - 1).word not in ("limit", "offset")]
    return any(token.type is Type.NUMBER for token in walk(keys))


def select_clauses(tokens: Tokens, dialect: Dialect) -> tuple[Tokens, Tokens, Tokens]:
    """What follows SELECT, as the list, the FROM clause and all the rest."""

    def starts_from(index: int) -> bool:
        before = [at(tokens, index - back).word for back in (3, 2, 1)]
        compares = before[1:] == ["is", "distinct"] or before == ["is", "not", "distinct"]
        return tokens[index].word == "from" and not compares

    def starts_rest(part: Tokens, index: int) -> bool:
        word = part[index].word
        return (
            word in ("where", "having", *ENDINGS[dialect])
            or (word == "group" and at(part, index + 1).word == "by")
            or (
                word == "window" and at(part, index + 2).word == "as" and at(part, index + 3).is_parenthesised
            )
        )

    items, after = cut(tokens, starts_from)
    if not after:
        items, rest = cut(tokens, lambda index: starts_rest(tokens, index))
        return items, (), rest
    tables, rest = cut(after, lambda index: starts_rest(after, index))
    if len(tables) == 1:
        raise syntax_error(at(rest, 0).text)
    return items, tables[1:], rest


# Words that end an expression, where they could be mistaken for its label.
_CLOSING_WORDS = ("isnull", "notnull", "end", "year", "month", "day", "hour", "minute", "second", "precision")


def labelled(item: Tokens) -> tuple[Tokens, str]:
    """An item of a select list as its expression and its name. The name is empty unless it is certain."""
    last, before = at(item, len(item) - 1), at(item, len(item) - 2)
    if not last.is_name:
        return item, ""
    if before.word == "as":
        return item[:-2], last.text
    if item[0].is_name and dotted(item)[1] == len(item):
        return item, "" if last.word in ("true", "false", "null") else last.text
    if before.type is Type.WORD:
        is_complete = before.word == "end" or (len(item) == 2 and before.word != "not")
    else:
        is_complete = before.type is not Type.SYMBOL and at(item, len(item) - 3).word != "operator"
    return (item[:-1], last.text) if is_complete and last.word not in _CLOSING_WORDS else (item, "")
