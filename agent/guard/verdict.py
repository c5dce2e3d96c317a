"""The guard's decision on one query."""

from dataclasses import dataclass

from agent.errors import RefusedError
from agent.guard.access import Access
from agent.guard.functions import ALLOWED
from agent.guard.tokens import Type, scan
from agent.sources.schema import Relation, Schema


@dataclass(frozen=True)
class Verdict:
    sql: str
    schema: Schema
    relations: tuple[Relation, ...]
    masked: frozenset[tuple[str, str]]
    functions: frozenset[str]


def judge(sql: str, access: Access) -> Verdict:
    schema = access.schema
    tokens = [t for t in scan(sql, schema.dialect) if t.type != Type.COMMENT and t.symbol != ";"]
    if not tokens:
        raise RefusedError("The query is empty.")
    named = {
        relation
        for token in tokens
        if (relation := schema.find(token.text) or schema.find(token.text.lower()))
    }
    named |= {
        schema.relations[key] for relation in named for key in relation.reads if key in schema.relations
    }
    return Verdict(sql[: tokens[-1].end], schema, tuple(named), frozenset(), ALLOWED[schema.dialect])
