"""Rows as text and back, with their types. Not pickle: whoever can write to Redis could then run code."""

import ipaddress
import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from agent.answer import Result

_FROM_TEXT: dict[type, Callable[[str], object]] = {
    Decimal: Decimal,
    UUID: UUID,
    date: date.fromisoformat,
    time: time.fromisoformat,
    ipaddress.IPv4Address: ipaddress.IPv4Address,
    ipaddress.IPv6Address: ipaddress.IPv6Address,
    ipaddress.IPv4Interface: ipaddress.IPv4Interface,
    ipaddress.IPv6Interface: ipaddress.IPv6Interface,
    ipaddress.IPv4Network: ipaddress.IPv4Network,
    ipaddress.IPv6Network: ipaddress.IPv6Network,
}
_FROM_TEXT_BY_TAG = {kind.__name__: parse for kind, parse in _FROM_TEXT.items()}


def dump_result(result: Result) -> str:
    rows = [[_encode(value) for value in row] for row in result.rows]
    return json.dumps([result.columns, rows, result.truncated], separators=(",", ":"))


def load_result(text: str) -> Result:
    columns, rows, truncated = json.loads(text)
    return Result(tuple(columns), tuple(tuple(map(_decode, row)) for row in rows), truncated)


def _encode(value: object) -> object:
    """A JSON scalar as it is, and all else as [tag, *parts], so that no stored JSON can pass for a tag."""
    match value:
        case None | int() | float() | str():
            return value
        case list():
            return ["list", *map(_encode, value)]
        case tuple():
            return ["tuple", *map(_encode, value)]
        case dict():
            return ["dict", {key: _encode(item) for key, item in value.items()}]
        case bytes() | bytearray() | memoryview():
            return ["bytes", b64encode(value).decode()]
        case timedelta():
            return ["timedelta", value.days, value.seconds, value.microseconds]
        case datetime(tzinfo=ZoneInfo(key=str(zone))):
            return ["zoned", value.replace(tzinfo=None).isoformat(), zone, value.fold]
        case datetime():
            return ["datetime", value.isoformat()]
        case _ if type(value) in _FROM_TEXT:
            return [type(value).__name__, str(value)]
    return _encode_driver_object(value)


def _encode_driver_object(value: object) -> object:
    """Ranges stay ranges; what we don't know becomes the text that it is shown as."""
    from psycopg.types.multirange import Multirange
    from psycopg.types.range import Range

    if isinstance(value, Range):
        return ["range", _encode(value.lower), _encode(value.upper), value.bounds]
    if isinstance(value, Multirange):
        return ["multirange", *map(_encode, value)]
    return str(value)


def _decode(value: Any) -> Any:
    match value:
        case ["list", *items]:
            return list(map(_decode, items))
        case ["tuple", *items]:
            return tuple(map(_decode, items))
        case ["dict", items]:
            return {key: _decode(item) for key, item in items.items()}
        case ["bytes", text]:
            return b64decode(text)
        case ["timedelta", days, seconds, microseconds]:
            return timedelta(days, seconds, microseconds)
        case ["zoned", text, zone, fold]:
            return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone), fold=fold)
        case ["datetime", text]:
            return datetime.fromisoformat(text)
        case ["range", lower, upper, bounds]:
            from psycopg.types.range import Range

            return Range(_decode(lower), _decode(upper), bounds, empty=not bounds)
        case ["multirange", *ranges]:
            from psycopg.types.multirange import Multirange

            return Multirange(map(_decode, ranges))
        case [tag, text]:
            return _FROM_TEXT_BY_TAG[tag](text)
    return value
