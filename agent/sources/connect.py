"""From a URL, as people paste it, to a source."""

import re
from pathlib import Path
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from agent.errors import RowcallError
from agent.sources.driver import Driver
from agent.sources.options import Limits, SourceOptions
from agent.sources.source import Source
from agent.sources.sqlite.driver import Sqlite

_SCHEME = re.compile(r"([a-z][a-z0-9]*)(?:\+\w+)?://(.*)", re.IGNORECASE | re.DOTALL)
_LOGIN = re.compile(r"(?![^@/]*:\d+/[^@]*\?\w+=)([^:/?]*):(.*)@([^@]*)", re.DOTALL)
# Prisma's options, which mean nothing here or say what is so anyway.
_IDLE_OPTION = re.compile(r"schema=public|(connection_limit|pool_timeout|pgbouncer)=.*")


def open_source(name: str, options: SourceOptions, limits: Limits, zone: ZoneInfo) -> Source:
    """Does no I/O: the source connects on first use."""
    return Source(name, options, limits, driver_for(name, options.url.get_secret_value(), limits, zone))


def driver_for(name: str, url: str, limits: Limits, zone: ZoneInfo) -> Driver:
    url = url.strip()
    match = _SCHEME.fullmatch(url)
    scheme, rest = (match[1].lower(), match[2]) if match else ("", url)
    if scheme in ("postgres", "postgresql"):
        from agent.sources.postgres.driver import Postgres  # psycopg is slow to import

        return Postgres(name, f"postgresql://{_for_libpq(_escape(rest))}", limits, zone)
    if scheme in ("mysql", "mysql2", "mariadb"):
        from agent.sources.mysql.driver import Mysql

        return Mysql(name, f"mysql://{_escape(rest)}", limits, zone)
    if scheme == "sqlite" and rest.startswith("/") and rest != "/":
        return Sqlite(name, Path(unquote(rest[1:].partition("?")[0])), limits, zone)
    # A missing file is named in the error, so nothing that may hold a password passes for a path.
    if url and not re.search(r"://|:.*@|(password|pwd)\s*=", url, re.IGNORECASE):
        path = url.removeprefix("file:").partition("?")[0] if url.startswith("file:") else url
        return Sqlite(name, Path(path), limits, zone)
    raise RowcallError(
        f"The URL of the source {name} must be postgresql://user:password@host/database, "
        "the same with mysql://, sqlite:///file or the path of a SQLite file."
    )


def _escape(address: str) -> str:
    """Percent-encode what people leave raw: spaces, and punctuation in the password."""
    if match := _LOGIN.fullmatch(address):
        user, password, place = match.groups()
        password = re.sub(r"%(?![0-9a-fA-F]{2})", "%25", password)
        address = f"{quote(user, safe='%')}:{quote(password, safe='%')}@{place}"
    return address.replace(" ", "%20")


def _for_libpq(address: str) -> str:
    """With the options of other drivers' URLs as libpq spells them."""
    place, _, query = address.partition("?")
    options = [
        _option(option) for option in query.split("&") if option and not _IDLE_OPTION.fullmatch(option)
    ]
    return f"{place}?{'&'.join(options)}" if options else place


def _option(option: str) -> str:
    name, _, value = option.partition("=")
    if name == "ssl":
        return "sslmode=" + {"true": "require", "false": "disable"}.get(value.lower(), value)
    if name == "schema":
        schema = unquote(value).replace(" ", r"\ ")
        return "options=" + quote(f'-csearch_path="{schema}"', safe="")
    return option
