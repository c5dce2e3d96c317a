"""Moments as each kind of time column stores them."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from agent.sources.catalog import Clock, Column, Dialect

_SQLITE_BUCKETS = {
    "hour": "strftime('%Y-%m-%d %H:00', {0})",
    "day": "date({0})",
    "week": "date({0}, '-6 days', 'weekday 1')",
    "month": "date({0}, 'start of month')",
    "quarter": "date({0}, 'start of month', -((strftime('%m', {0}) - 1) % 3) || ' months')",
    "year": "date({0}, 'start of year')",
}
_MYSQL_BUCKETS = {
    "hour": "date_format({0}, '%Y-%m-%d %H:00')",
    "day": "date({0})",
    "week": "subdate(date({0}), weekday({0}))",
    "month": "date(date_format({0}, '%Y-%m-01'))",
    "quarter": "makedate(year({0}), 1) + INTERVAL (quarter({0}) - 1) QUARTER",
    "year": "makedate(year({0}), 1)",
}


@dataclass(frozen=True)
class Zones:
    local: ZoneInfo  # of the people who ask
    naive: ZoneInfo  # of the source's timestamps that carry none


def placeholder(side: str, window: int) -> str:
    return side + (str(window + 1) if window else "")


def moment_literal(moment: datetime, clock: Clock | None, dialect: Dialect, zones: Zones) -> str:
    """For `>=` and `<`, so a date is the first whose midnight is not before the moment."""
    local = moment.astimezone(zones.local).replace(microsecond=0)
    match clock:
        case Clock.DATE:
            return f"'{local.date() + timedelta(days=local.time() != time())}'"
        case Clock.EPOCH_S | Clock.EPOCH_MS:
            return str(int(local.timestamp()) * (1000 if clock is Clock.EPOCH_MS else 1))
        case Clock.NAIVE:
            return f"'{local.astimezone(zones.naive).replace(tzinfo=None)}'"
    return f"'{local}'" if dialect == "postgres" else f"'{local.astimezone(UTC).replace(tzinfo=None)}'"


def bucket(sql: str, column: Column, grain: str, dialect: Dialect, zones: Zones) -> str:
    """The start of the local hour, day, week… that holds the column's value."""
    shifted = zones.local.key != zones.naive.key
    if dialect == "sqlite":
        # SQLite knows two zones: UTC, and its process's, which the source sets to the local one.
        local = ", 'localtime'" * (zones.local.key != "UTC")
        arguments = {
            Clock.DATE: sql,
            Clock.NAIVE: sql + local * shifted,
            Clock.EPOCH_S: f"{sql}, 'unixepoch'{local}",
            Clock.EPOCH_MS: f"{sql} / 1000, 'unixepoch'{local}",
        }
        return _SQLITE_BUCKETS[grain].format(arguments.get(column.clock or Clock.AWARE, sql + local))
    if dialect == "mysql":  # the source's sessions are in UTC
        epochs = {Clock.EPOCH_S: f"from_unixtime({sql})", Clock.EPOCH_MS: f"from_unixtime({sql} DIV 1000)"}
        moment = epochs.get(column.clock or Clock.AWARE, sql)
        stored = zones.naive.key if column.clock is Clock.NAIVE else "UTC"
        if column.clock is not Clock.DATE and stored != zones.local.key:
            moment = f"convert_tz({moment}, '{stored}', '{zones.local.key}')"
        return _MYSQL_BUCKETS[grain].format(moment)
    in_zone = f" AT TIME ZONE '{zones.local.key}'"
    moments = {
        Clock.DATE: sql,
        Clock.NAIVE: sql + f" AT TIME ZONE '{zones.naive.key}'{in_zone}" * shifted,
        Clock.EPOCH_S: f"to_timestamp({sql}){in_zone}",
        Clock.EPOCH_MS: f"to_timestamp({sql} / 1000.0){in_zone}",
    }
    moment = moments.get(column.clock or Clock.AWARE, sql + in_zone)
    return f"date_trunc('{grain}', {moment})" + "::date" * (grain != "hour")
