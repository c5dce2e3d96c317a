"""What the agent needs of a database."""

from typing import Protocol
from zoneinfo import ZoneInfo

from pydantic import PositiveFloat, PositiveInt, SecretStr, field_validator

from agent.answer import Result
from agent.options import Options
from agent.question import Rights
from agent.sources.catalog import Catalog


class Limits(Options):
    connect_timeout_s: PositiveFloat = 5
    query_timeout_s: PositiveFloat = 10
    connections: PositiveInt = 5
    max_rows: PositiveInt = 100
    max_result_bytes: PositiveInt = 8_000_000


class SourceOptions(Options):
    url: SecretStr
    description: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hide_columns: tuple[str, ...] = ()
    show_columns: tuple[str, ...] = ()
    allow_functions: tuple[str, ...] = ()
    naive_timezone: str = "UTC"

    @field_validator("allow_functions")
    @classmethod
    def _bare_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if any(character in name for name in names for character in ".(*"):
            raise ValueError("give each function's name alone, with no schema, brackets or wildcard")
        return names

    @field_validator("naive_timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("give a time zone such as Europe/Berlin") from None
        return name


class Source(Protocol):
    name: str
    options: SourceOptions
    limits: Limits

    async def catalog(self, rights: Rights) -> Catalog:
        """What these rights may see, with no hidden column. The same object until something changes."""

    async def guard(self, sql: str, rights: Rights) -> None:
        """Raise RefusedError, or QueryError if it doesn't parse or names a table that doesn't exist."""

    async def run(self, sql: str, rights: Rights, max_rows: int | None = None) -> Result:
        """Guard the query, then run it within the limits."""

    async def close(self) -> None: ...
