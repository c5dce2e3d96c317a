"""One statement as nested tokens, and the ways to cut it into clauses."""

from collections.abc import Callable, Iterator, Sequence

from agent.errors import QueryError, RefusedError
from agent.guard import mysql
from agent.guard.tokens import Token, Type, scan
from agent.sources.catalog import Dialect
from agent.sources.schema import fold

MAX_NESTING = 30
MAX_NAME_BYTES = 63  # PostgreSQL cuts a longer name, so two spellings may mean the same

Tokens = Sequence[Token]

NOTHING = Token(Type.INVALID, "", 0, 0)
SET_OPERATORS = ("union", "intersect", "except")
# What may follow a whole query. Only reserved words will do, since any other may be a column.
ENDINGS: dict[Dialect, tuple[str, ...]] = {
    "postgres": ("order", "limit", "offset", "fetch", "for"),
    "sqlite": ("order", "limit"),
    "mysql": ("order", "limit"),
}


def read_statement(sql: str, dialect: Dialect) -> Tokens:
    """Without comments or the closing semicolon, and with each pair of brackets as one token."""
    tokens = []
    for token in scan(sql, dialect):
        if token.type is Type.INVALID or token.word == "uescape":
            raise syntax_error(sql[token.start : token.start + 20])
        if token.type is not Type.COMMENT:
            tokens.append(token)
        elif dialect == "mysql":
            mysql.check_comment(token)
    while tokens and tokens[-1].symbol == ";":
        tokens.pop()
    if not tokens:
        raise QueryError("The query is empty.")
    for index, token in enumerate(tokens):
        if token.symbol == ";":
            raise RefusedError("Only one statement may run at a time.")
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        _settle_name(token, before, after, dialect)
        if dialect == "mysql":
            mysql.check_token(token, before, after)
    return _nest(tokens)


def _settle_name(token: Token, before: Token, after: Token, dialect: Dialect) -> None:
    follows_marker = before.symbol == "." or before.word == "as"
    if token.type is Type.WORD and follows_marker:  # there, even `from` is a name
        token.type = Type.NAME
    names_only = follows_marker or after.symbol == "." or before.word == "in"
    if dialect == "sqlite" and token.type is Type.STRING and names_only:
        token.type = Type.NAME
    if dialect == "postgres" and token.is_name:
        token.text = token.text.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    elif token.type is Type.NAME:
        token.text = fold(token.text)


def _nest(tokens: list[Token]) -> Tokens:
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.symbol in ("(", "["):
            levels[-1].append(token)
            levels.append([])
            if len(levels) > MAX_NESTING + 1:
                raise RefusedError(f"The query nests more than {MAX_NESTING} brackets deep; simplify it.")
        elif token.symbol in (")", "]"):
            inner = levels.pop()
            if not levels or levels[-1][-1].text + token.text not in ("()", "[]"):
                raise syntax_error(token.text)
            opening = levels[-1][-1]
            opening.type, opening.inner, opening.end = Type.BRACKETS, tuple(inner), token.end
        else:
            levels[-1].append(token)
    if len(levels) > 1:
        raise QueryError("syntax error: a bracket is never closed")
    return levels[0]


def syntax_error(near: str) -> QueryError:
    return QueryError(f'syntax error at or near "{near}"' if near else "syntax error at end of input")


def at(tokens: Tokens, index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def cut(tokens: Tokens, starts_rest: Callable[[int], bool]) -> tuple[Tokens, Tokens]:
    index = next(filter(starts_rest, range(len(tokens))), len(tokens))
    return tokens[:index], tokens[index:]


def split(tokens: Tokens, *separators: str) -> list[Tokens]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if (token.word or token.symbol) in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return list(parts)


def walk(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.inner:
            yield from walk(token.inner)


def name_of(token: Token) -> str:
    """Where only a name can stand, SQLite takes a string for one."""
    if not token.is_name and token.type is not Type.STRING:
        raise syntax_error(token.text)
    return token.text if token.is_name else fold(token.text)


def dotted(tokens: Tokens, start: int = 0) -> tuple[list[str], int]:
    """The names in `a.b.c` and the index after them. A closing `.*` is left unread."""
    names, end = [name_of(at(tokens, start))], start + 1
    while at(tokens, end).symbol == "." and at(tokens, end + 1).is_name:
        names.append(tokens[end + 1].text)
        end += 2
    return names, end


def is_star(tokens: Tokens, index: int) -> bool:
    return at(tokens, index).symbol == "." and at(tokens, index + 1).symbol == "*"


def is_query(tokens: Tokens) -> bool:
    first, second = at(tokens, 0), at(tokens, 1)
    if first.is_parenthesised:
        continues = second is NOTHING or second.word in SET_OPERATORS + ENDINGS["postgres"]
        return continues and is_query(first.inner)
    return first.word in ("select", "with", "table") or (first.word == "values" and second.is_parenthesised)
