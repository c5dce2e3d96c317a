"""How PostgreSQL's values become Python's, with nothing lost."""

import json
from decimal import Decimal
from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import AdaptersMap, Loader
from psycopg.pq import Format
from psycopg.types.string import TextLoader

_RANGES = [
    kind + shape
    for kind in ("int4", "int8", "num", "date", "ts", "tstz")
    for shape in ("range", "multirange")
]
# A timedelta has no months, and the rest would be classes that only psycopg knows.
_AS_TEXT = ("interval", "inet", "cidr", "record", *_RANGES)

# Arrays of enums, domains and the like, each with the built-in array that reads the same.
CUSTOM_ARRAYS = """
    SELECT t.typarray, base.typarray FROM pg_catalog.pg_type t
    LEFT JOIN pg_catalog.pg_type base ON base.oid = t.typbasetype
    WHERE t.oid >= 16384::oid AND t.typarray <> 0::oid AND t.typtype <> 'c' AND t.typdelim = ','"""


class _TimeLoader(Loader):
    """Gives text for what datetime can't hold: infinity, years BC or past 9999, and 24:00."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._load = usual(oid, context).load

    def load(self, data: Buffer) -> Any:
        try:
            return self._load(data)
        except psycopg.DataError:
            return bytes(data).decode()


class _JsonLoader(Loader):
    def load(self, data: Buffer) -> Any:
        try:
            return json.loads(bytes(data), parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError):  # more digits or depth than Python takes
            return bytes(data).decode()


def register_loaders(adapters: AdaptersMap, custom_arrays: list[tuple[Any, ...]]) -> None:
    for name in ("date", "time", "timetz", "timestamp", "timestamptz"):
        adapters.register_loader(name, _TimeLoader)
    for name in ("json", "jsonb"):
        adapters.register_loader(name, _JsonLoader)
    for name in _AS_TEXT:
        adapters.register_loader(name, TextLoader)
    of_text = adapters.get_loader(adapters.types["text"].array_oid, Format.TEXT)
    assert of_text
    for oid, like in custom_arrays:
        adapters.register_loader(oid, (like and adapters.get_loader(like, Format.TEXT)) or of_text)
