"""Sources on throwaway databases, for the tests of the sources and of the guard."""

import sqlite3
from contextlib import closing
from zoneinfo import ZoneInfo

import psycopg
import pytest

from agent.question import Rights
from agent.sources.connect import open_source
from agent.sources.options import Limits, SourceOptions
from tests.servers import Mariadb

ALL = Rights()


def source_at(url, limits=None, zone="UTC", **options):
    return open_source("app", SourceOptions(url=url, **options), Limits(**limits or {}), ZoneInfo(zone))


def _connect(url):
    return closing(psycopg.connect(url, autocommit=True) if "://" in url else sqlite3.connect(url))


def execute(url, script):
    """Unguarded, as the database's owner."""
    if url.startswith("mysql"):
        Mariadb.execute(url, script)
    else:
        with _connect(url) as connection:
            (connection.execute if "://" in url else connection.executescript)(script)
    return url


def own_rows(url, sql):
    """What the database itself gives."""
    if url.startswith("mysql"):
        return Mariadb.execute(url, sql, mode="")
    with _connect(url) as connection:
        return connection.execute(sql).fetchall()


async def rows(source, sql, rights=ALL):
    return list((await source.run(sql, rights)).rows)


@pytest.fixture
async def opened(postgres):
    """`source_at`, closed after the test."""
    sources, databases = [], "SELECT datname FROM pg_database"
    before = set(own_rows(postgres.url(), databases))

    def open_one(*arguments, **options):
        sources.append(source_at(*arguments, **options))
        return sources[-1]

    yield open_one
    for source in sources:
        await source.close()
    # Deleting a database is many times slower once its files have reached the disk.
    for (name,) in set(own_rows(postgres.url(), databases)) - before:
        execute(postgres.url(), f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def sqlite_file(tmp_path):
    return lambda script: execute(str(tmp_path / "app.db"), script)


@pytest.fixture(params=["postgres", "sqlite", "mariadb"])
def create(request, sqlite_file):
    """A new database of each kind in turn. The tests that take it are every source's conformance suite."""
    return sqlite_file if request.param == "sqlite" else request.getfixturevalue(request.param).create
