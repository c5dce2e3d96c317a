import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

from agent.errors import RefusedError, RowcallError, UnavailableError
from tests.agent.sources.opening import ALL, execute, rows
from tests.servers import Postgres

SCRIPT = "CREATE TABLE t (n int); INSERT INTO t VALUES (7)"


@pytest.mark.parametrize(
    "form",
    [
        "postgres://{}",
        "postgresql+psycopg2://{}",
        "postgresql+asyncpg://{}?ssl=disable",
        " PostgreSQL://{}?sslmode=disable\n",
        "postgresql://{}?schema=public&connection_limit=5&pgbouncer=true",
    ],
)
async def test_postgres_urls_as_people_paste_them(postgres, opened, form):
    address = postgres.create(SCRIPT).removeprefix("postgresql://")
    assert await rows(opened(form.format(address)), "SELECT n FROM t") == [(7,)]


async def test_prismas_schema_option_is_the_search_path(postgres, opened):
    url = postgres.create(f'CREATE SCHEMA "My App"; SET search_path = "My App"; {SCRIPT}')
    assert await rows(opened(f"{url}?schema=My%20App"), "SELECT n FROM t") == [(7,)]


@pytest.mark.parametrize("spell", [str, lambda password: quote(password, safe="")], ids=["raw", "encoded"])
async def test_a_password_with_punctuation(postgres, opened, spell):
    password = "p@ss/w:rd #?100%"
    execute(postgres.url(), f"DROP ROLE IF EXISTS odd; CREATE ROLE odd LOGIN PASSWORD '{password}'")
    source = opened(f"postgresql://odd:{spell(password)}@127.0.0.1:{postgres.port}/postgres")
    assert await rows(source, "SELECT current_user") == [("odd",)]


@pytest.mark.parametrize("form", ["{}", "sqlite:///{}", "sqlite+aiosqlite:///{}?mode=ro", "file:{}"])
@pytest.mark.parametrize("is_relative", [False, True])
async def test_sqlite_paths_with_spaces(tmp_path, monkeypatch, opened, form, is_relative):
    monkeypatch.chdir(tmp_path)
    path = execute(str(tmp_path / "my data #1 é.db"), SCRIPT)
    source = opened(form.format(Path(path).name if is_relative else path))
    assert await rows(source, "SELECT n FROM t") == [(7,)]


async def failure(opened, url, **limits):
    with pytest.raises(RowcallError) as error:
        await opened(url, limits).catalog(ALL)
    message = str(error.value)
    assert "source app" in message
    assert "\n" not in message
    assert "hunter2" not in message
    return message


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("", "must be postgresql://"),
        ("sqlite://", "must be postgresql://"),
        ("oracle://me:hunter2@{}/app", "must be postgresql://"),
        ("mysql://me:hunter2@{}", "is not valid"),
        ("mysql://127.0.0.1:hunter2/app", "is not valid"),
        ("mysql://me:hunter2@{}/app?colour=red", "its options may be"),
        ("mariadb://me:hunter2@{}/app", "Can't connect"),
        ("me:hunter2@{}/app", "must be postgresql://"),
        ("dbname=app password=hunter2", "must be postgresql://"),
        ("Server=db;Uid=me;Pwd=hunter2", "must be postgresql://"),
        ("postgresql://me:hunter2@[{}/app", "is not valid"),
        ("postgresql://me:hunter2@{}/app?colour=red", "remove its option colour"),
        ("postgresql://127.0.0.1:hunter2/app", "is not valid"),
        ("postgresql://me:hunter2@{}/app", "Connection refused"),
    ],
)
async def test_a_wrong_url_gets_one_sentence_with_no_password(opened, closed_port, url, words):
    assert words in await failure(opened, url.format(f"127.0.0.1:{closed_port}"))


async def test_a_wrong_password_or_database(postgres, opened):
    wrong = postgres.url().replace(postgres.password, "hunter2")
    assert "password authentication failed" in await failure(opened, wrong)
    assert 'database "nope" does not exist' in await failure(opened, postgres.url("nope"))


async def test_a_server_that_never_replies(opened):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://me:hunter2@127.0.0.1:{silent.getsockname()[1]}/app"
        assert "no reply in time" in await failure(opened, url, connect_timeout_s=0.2)


async def test_a_missing_or_foreign_file(tmp_path, opened):
    path = tmp_path / "app.db"
    assert "No such file" in await failure(opened, str(path))
    assert not path.exists()
    path.write_text("id,name\n" * 100)
    assert "not a database" in await failure(opened, str(path))


async def test_answers_resume_after_postgres_restarts(opened):
    with Postgres() as server:
        source = opened(server.create(SCRIPT))
        await source.run("SELECT n FROM t", ALL)
        server.stop()
        server.start()
        assert await rows(source, "SELECT n FROM t") == [(7,)]
        server.stop()
        with pytest.raises(UnavailableError, match="Can't connect to the source app"):
            await source.run("SELECT n FROM t", ALL)
        assert "t" in (await source.catalog(ALL)).tables
        server.start()
        assert await rows(source, "SELECT n FROM t") == [(7,)]


async def test_a_migrations_lock_holds_up_only_its_own_table(postgres, opened):
    url = postgres.create(f"{SCRIPT}; CREATE TABLE busy AS SELECT 'a' AS s; CREATE VIEW v AS TABLE busy")
    source = opened(url, {"query_timeout_s": 1})
    with psycopg.connect(url) as migration:
        migration.execute("LOCK busy")
        assert await rows(source, "SELECT n FROM t") == [(7,)]
        with pytest.raises(RefusedError, match="stopped after"):
            await source.run("SELECT s FROM busy", ALL)
    assert await rows(source, "SELECT s FROM v") == [("a",)]


async def test_a_view_of_a_secret_is_readable_again_after_a_migration(postgres, opened):
    url = postgres.create("CREATE TABLE u (id int, password text); CREATE VIEW v AS SELECT id FROM u")
    source = opened(url)
    with psycopg.connect(url) as migration:
        migration.execute("LOCK u")
        await source.catalog(ALL)
    with pytest.raises(RowcallError, match="missing"):  # a failure makes it look at the schema again
        await source.run("SELECT 1 FROM missing", ALL)
    assert await rows(source, "SELECT id FROM v") == []


async def test_a_sqlite_file_that_is_written_to_or_replaced(tmp_path, sqlite_file, opened):
    path = sqlite_file(f"PRAGMA journal_mode = WAL; {SCRIPT}")
    source = opened(path)
    with closing(sqlite3.connect(path)) as application:
        application.execute("UPDATE t SET n = 8")
        assert await rows(source, "SELECT n FROM t") == [(7,)]
        application.commit()
        assert await rows(source, "SELECT n FROM t") == [(8,)]
    plain = execute(str(tmp_path / "plain.db"), SCRIPT)
    source = opened(plain)
    await source.run("SELECT n FROM t", ALL)
    execute(str(tmp_path / "new.db"), f"{SCRIPT}, (9)")
    (tmp_path / "new.db").replace(plain)
    assert await rows(source, "SELECT n FROM t") == [(7,), (9,)]


@pytest.mark.parametrize(
    "script",
    [
        f"PRAGMA encoding = 'UTF-16'; {SCRIPT}",
        "CREATE TABLE t (n int PRIMARY KEY) WITHOUT ROWID; INSERT INTO t VALUES (7)",
        "CREATE TABLE [T] (`N` INTEGER) STRICT; INSERT INTO t VALUES (7)",
        f"CREATE VIRTUAL TABLE places USING rtree(id, x, y); {SCRIPT}",
    ],
)
async def test_other_kinds_of_sqlite_file(sqlite_file, opened, script):
    assert await rows(opened(sqlite_file(script)), "SELECT n FROM t") == [(7,)]
