"""Reads what was taught with the bare driver, since SQLAlchemy would double the time of `rowcall ask`."""

import sqlite3
from contextlib import closing

from agent.errors import UnavailableError
from agent.read.glossary import NO_GLOSSARY, Glossary
from bot.settings.model import Settings
from bot.store.address import FILE_NAME, postgres_url
from bot.store.identity import Identity
from bot.teaching.lessons import Lesson, in_force

_QUERY = "SELECT rowcall_owner.record, rowcall_lessons.record FROM rowcall_owner, rowcall_lessons"


def peek_at_lessons(settings: Settings) -> Glossary:
    """Makes no store, and takes nothing from another bot's."""
    rows = (
        _from_postgres(settings.store_url.get_secret_value()) if settings.store_url else _from_file(settings)
    )
    if not rows:
        return NO_GLOSSARY
    ours, owner = Identity.of(settings), Identity.model_validate_json(rows[0][0])
    if not (ours.continues(owner) and ours.sources & owner.sources):  # `--db` may name any database
        return NO_GLOSSARY
    return in_force(Lesson.model_validate_json(record) for _, record in rows)


def _from_file(settings: Settings) -> list[tuple[str, str]]:
    file = (settings.data_dir / FILE_NAME).absolute()
    try:
        if not file.exists():
            return []
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(_QUERY).fetchall()
    except (sqlite3.Error, OSError) as error:
        if "no such table" in str(error):
            return []
        raise UnavailableError(f"Can't read what was taught ({error}): check {file}.") from None


def _from_postgres(url: str) -> list[tuple[str, str]]:
    import psycopg

    try:
        with psycopg.connect(postgres_url(url), connect_timeout=5) as connection:
            return connection.execute(_QUERY).fetchall()
    except psycopg.errors.UndefinedTable:
        return []
    except psycopg.Error:
        raise UnavailableError("Can't read what was taught: check `store_url`.") from None
