"""What an expression names: columns, whole rows, functions and types.

It needs no grammar. Any name that is not plainly something else is taken for a column.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.errors import QueryError, RefusedError
from agent.guard.scope import CLEAN, Range, Scope, Secret, Secrets, Shape, combined
from agent.guard.statement import Tokens, at, dotted, is_query, is_star, name_of, syntax_error
from agent.guard.tokens import Token, Type
from agent.sources.schema import Relation, Schema

# Reserved in PostgreSQL, so never a reference to a table of that name.
_KEYWORDS = frozenset({"order", "group", "user", "case", "end", "limit", "offset", "window", "on", "using"})


class Call(NamedTuple):
    name: str
    schema: str = ""
    token: Token | None = None  # None when written as `value.name`


@dataclass
class Findings:
    relations: list[Relation] = field(default_factory=list)
    ranges: list[Range] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    types: set[str] = field(default_factory=set)
    named: set[Secret] = field(default_factory=set)  # anywhere at all; an unused `*` names nothing
    tested: set[Secret] = field(default_factory=set)  # by IS NULL, which shows nothing of the value
    deciding: set[Secret] = field(default_factory=set)  # which rows come out, and in what order
    unbound: list[str] = field(default_factory=list)  # names that no table in sight supplies


class Expressions:
    def __init__(self, schema: Schema, found: Findings, query: Callable[[Tokens, Scope], Shape]) -> None:
        self._schema = schema
        self._found = found
        self._query = query
        self._is_postgres = schema.dialect == "postgres"
        self._is_mysql = schema.dialect == "mysql"

    def trace(self, tokens: Tokens, scope: Scope) -> Secrets:
        """The hidden columns that the value depends on."""
        secrets, index = CLEAN, 0
        while index < len(tokens):
            token, before = tokens[index], at(tokens, index - 1)
            if token.is_name:
                found, index = self._name(tokens, index, scope)
            else:
                found, index = self._brackets(token, before, scope), index + 1
            self._found.named |= found
            if found and _is_null_test(tokens, index) and token.is_name:
                self._found.tested |= found
            else:
                secrets |= found
        return secrets

    def _brackets(self, token: Token, before: Token, scope: Scope) -> Secrets:
        if is_query(token.inner):
            shape = self._query(token.inner, scope)
            return CLEAN if before.word == "exists" else shape.secrets
        if before.word == "count" and len(token.inner) == 3 and is_star(token.inner, 1):
            return CLEAN  # `count(users.*)` only asks whether there is a row
        if before.word == "using":
            return combined(self._column(name_of(name), scope) for name in token.inner if not name.symbol)
        return self.trace(token.inner, scope)

    def _name(self, tokens: Tokens, start: int, scope: Scope) -> tuple[Secrets, int]:
        names, end = dotted(tokens, start)
        token, before, after = tokens[start], at(tokens, start - 1), at(tokens, end)
        if token.word == "into" or (token.word == "for" and after.word in ("update", "share", "no", "key")):
            raise RefusedError("Only a query that reads may run, with no INTO and no locks.")
        if token.word in ("select", "table") or (before.symbol == "." and self._is_mysql):
            raise syntax_error(token.text)
        if before.symbol == ".":
            self._found.calls += [Call(name) for name in names]
        elif before.symbol == "::" or before.word == "as":
            self._found.types.add(names[-1])
        elif before.word == "in" and self._schema.dialect == "sqlite":  # `x IN table`
            end += after.is_parenthesised
            return self._query([Token(Type.WORD, "table", 0, 0), *tokens[start:end]], scope).secrets, end
        elif after.is_parenthesised:
            self._found.calls.append(Call(names[-1], ".".join(names[-2:-1]), token))
        elif is_star(tokens, end):
            return combined(r.shape.secrets for r in scope.named(names[-1])), end
        else:
            if after.type is Type.STRING or before.word == "returning":
                self._found.types.add(names[-1])
            if len(names) > 1:
                return self._qualified(names, scope), end
            if not (self._is_postgres and token.word in _KEYWORDS):
                return self._column(names[0], scope), end
        return CLEAN, end

    def _column(self, name: str, scope: Scope) -> Secrets:
        if self._is_mysql:  # which of the names in sight it takes varies with the clause and the version
            return self._supplied(name, scope.in_sight())
        ranges, is_certain = scope.search(name)
        secrets = self._supplied(name, ranges)
        if self._is_postgres and not is_certain:  # a table's name stands for its whole row
            secrets |= combined(r.shape.secrets for r in scope.named(name) if not r.has(name))
        return secrets

    def _qualified(self, names: list[str], scope: Scope) -> Secrets:
        *_, qualifier, name = names
        # With a schema in front, it passes over a nearer alias of the same name. So may another letter case.
        takes_nearest = len(names) == 2 and not self._is_mysql
        ranges = scope.search(name, qualifier)[0] if takes_nearest else scope.named(qualifier)
        secrets = self._supplied(name, ranges)
        if not self._is_postgres:
            return secrets
        # If `t` has no such column, PostgreSQL reads `t.name` as `name(t)`.
        lacking = [r for r in ranges if not r.has(name)]
        row = combined(r.shape.secrets for r in lacking)
        if lacking and name in self._schema.row_functions:
            self._found.calls.append(Call(name))
            return secrets | row
        if not ranges or any(r.is_function for r in lacking + scope.named("")):
            self._found.calls.append(Call(name))
        if row and not secrets and not any(name in r.shape.names for r in ranges):
            raise QueryError(f"column {qualifier}.{name} does not exist")
        return secrets

    def _supplied(self, name: str, ranges: list[Range]) -> Secrets:
        if not any(name in r.shape.names for r in ranges):
            self._found.unbound.append(name)
        return combined(r.shape.secrets_of(name) for r in ranges)


def _is_null_test(tokens: Tokens, index: int) -> bool:
    following = [token.word for token in tokens[index : index + 3]]
    return following[:2] == ["is", "null"] or following == ["is", "not", "null"]
