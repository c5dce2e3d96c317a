"""What a source needs of a database driver."""

from dataclasses import dataclass
from typing import Any, Protocol

from agent.answer import Result
from agent.errors import QueryError, RefusedError
from agent.guard.verdict import Verdict
from agent.sources.catalog import Table
from agent.sources.schema import Schema

Rows = list[tuple[Any, ...]]


@dataclass(frozen=True)
class Bounds:
    rows: int
    bytes: int
    seconds: float


class StaleSchemaError(QueryError):
    """The schema is no longer the one that the query was judged by."""

    def __init__(self) -> None:
        super().__init__("The database's schema is changing; ask again in a moment.")


class DeadlineError(RefusedError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"The query was stopped after {seconds:g} s; narrow it, or raise query_timeout_s.")


class Driver(Protocol):
    async def fingerprint(self) -> str:
        """What `schema().fingerprint` would be, at a fraction of the cost."""

    async def schema(self) -> Schema: ...

    async def fetch(self, verdict: Verdict, bounds: Bounds) -> Result:
        """Run a judged query, read-only. Rows past the bounds are left out."""

    async def common_values(self, table: Table, columns: list[str]) -> dict[str, list[str]]:
        """Each column's commonest values, where the database keeps statistics."""

    async def close(self) -> None: ...
