"""What a name in a query may refer to, and which hidden columns lie behind it.

When in doubt, a name refers to everything that it might: that can refuse a query, but not leak.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

Secret = tuple[str, str]  # the key of a table and one of its hidden columns
Secrets = frozenset[Secret]

CLEAN: Secrets = frozenset()


def combined(groups: Iterable[Secrets]) -> Secrets:
    return CLEAN.union(*groups)


def loosely(name: str) -> str:
    """Equal for names that any server might take as equal.

    SQLite calls a second `a` "a:1". MySQL takes `İ` for `i`, so no accent is trusted to tell names apart.
    """
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name.upper())
        name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return name.lower().partition(":")[0]


class Field(NamedTuple):
    name: str  # empty if it is not certain
    secrets: Secrets = CLEAN


@dataclass(frozen=True)
class Shape:
    """The columns of a table or a query."""

    fields: tuple[Field, ...] = ()
    is_exact: bool = True  # no column is missing, doubled or out of order

    @cached_property
    def secrets(self) -> Secrets:
        return combined(field.secrets for field in self.fields)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(field.name for field in self.fields)

    def secrets_of(self, name: str) -> Secrets:
        return self._hidden.get(loosely(name), CLEAN) if self.secrets else CLEAN

    @cached_property
    def _hidden(self) -> dict[str, Secrets]:
        hidden: dict[str, Secrets] = {}
        for name, secrets in self.fields:
            hidden[loosely(name)] = hidden.get(loosely(name), CLEAN) | secrets
        return hidden


@dataclass
class Range:
    """One item of a FROM clause."""

    name: str
    shape: Shape
    is_function: bool = False
    is_covered: bool = False  # by the alias of a join, so that only some clauses see it

    def has(self, column: str) -> bool:
        return not self.is_covered and column in self.shape.names


@dataclass
class Cte:
    shape: Shape
    is_traced: bool = False
    is_used_early: bool = False  # by recursion, before its columns were known


@dataclass(frozen=True)
class Scope:
    ranges: list[Range] = field(default_factory=list)
    ctes: dict[str, Cte] = field(default_factory=dict)
    outer: "Scope | None" = None
    is_settled: bool = True  # all of `ranges` can be seen from here, as is not so within FROM

    def inner(self, ranges: list[Range], *, is_settled: bool = True) -> "Scope":
        return Scope(ranges, self.ctes, self, is_settled)

    def search(self, column: str, qualifier: str | None = None) -> tuple[list[Range], bool]:
        """The ranges that may supply a column, nearest first, and whether one certainly does."""
        searched = []
        for scope in self._outwards():
            ranges = [r for r in scope.ranges if qualifier is None or loosely(r.name) == loosely(qualifier)]
            searched += ranges
            if scope.is_settled and any(r.has(column) and qualifier in (None, r.name) for r in ranges):
                return searched, True
        return searched, False

    def named(self, name: str) -> list[Range]:
        return [r for r in self.in_sight() if loosely(r.name) == loosely(name)]

    def in_sight(self) -> list[Range]:
        return [r for scope in self._outwards() for r in scope.ranges]

    def _outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer
