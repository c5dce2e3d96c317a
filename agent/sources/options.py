"""The [limits] and [sources.NAME] tables of the settings."""

from pydantic import PositiveFloat, PositiveInt, SecretStr, field_validator

from agent.options import Options, ZoneName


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
    naive_timezone: ZoneName = "UTC"

    @field_validator("allow_functions")
    @classmethod
    def _bare_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if any(character in name for name in names for character in ".(*"):
            raise ValueError("give each function's name alone, with no schema, brackets or wildcard")
        return names
