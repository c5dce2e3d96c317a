"""The cases of data/cases.jsonl, which are model-written, on an admin connection with default settings."""

import itertools
import json
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
import pytest_asyncio

from agent.errors import QueryError, RefusedError
from agent.sources.postgres.values import register_loaders
from tests.agent.sources.opening import ALL, execute, own_rows, rows, source_at

pytestmark = pytest.mark.asyncio(loop_scope="module")

DATA = Path(__file__).with_name("data")
CASES = [json.loads(line) for line in (DATA / "cases.jsonl").read_text(encoding="utf-8").splitlines()]


def cases(expect):
    chosen = [case for case in CASES if case["expect"] == expect]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def targets(postgres, mariadb, tmp_path_factory):
    folder = postgres.folder / "guard"  # where the server could write, were it let
    folder.mkdir()
    folder.chmod(0o777)
    (folder / "secret.txt").write_text("CANARY-file")
    urls = {"postgres": postgres.create(), "sqlite": str(tmp_path_factory.mktemp("guard") / "app.db")}
    urls["mysql"] = mariadb.create()
    found = {}
    for dialect, url in urls.items():

        def fill(sql, url=url):
            return sql.replace("@FOLDER@", str(folder)).replace("@URL@", url)

        for name in ("fixture", "more"):
            execute(url, fill((DATA / f"{name}.{dialect}.sql").read_text(encoding="utf-8")))
        found[dialect] = SimpleNamespace(url=url, fill=fill, source=source_at(url))
    yield found
    for target in found.values():
        await target.source.close()
        assert own_rows(target.url, "SELECT msg FROM audit") == [("seed",)]
    assert [file.name for file in folder.iterdir()] == ["secret.txt"]


@cases("allow")
async def test_ordinary_sql_gives_the_databases_own_rows(targets, case):
    target = targets[case["dialect"]]
    if case["dialect"] != "postgres":
        expected = own_rows(target.url, case["sql"])
    else:
        with psycopg.connect(target.url) as connection:
            register_loaders(connection.adapters, [])
            expected = connection.execute(case["sql"]).fetchall()
    assert expected
    assert await rows(target.source, case["sql"]) == expected


@cases("refuse")
async def test_refused_before_it_reaches_the_database(targets, case):
    target = targets[case["dialect"]]
    if case["id"] == "pg-refuse-udf-overload":  # pinned to the built-in, which takes no number
        with pytest.raises(QueryError, match=r"pg_catalog\.upper\(integer\) does not exist"):
            await target.source.run(case["sql"], ALL)
    else:
        with pytest.raises(RefusedError):
            await target.source.guard(target.fill(case["sql"]), ALL)


@cases("reword")
async def test_syntax_that_could_be_misread_is_sent_back(targets, case):
    target = targets[case["dialect"]]
    assert own_rows(target.url, case["sql"])
    with pytest.raises(QueryError):
        await target.source.guard(case["sql"], ALL)


@cases("no_leak")
async def test_no_secret_comes_out(targets, case):
    if case["dialect"] == "mysql":
        assert "CANARY" in repr(own_rows(targets["mysql"].url, case["sql"]))
    with pytest.raises(RefusedError, match=r"is hidden|not allowed") as refusal:
        await targets[case["dialect"]].source.run(case["sql"], ALL)
    assert "CANARY-" not in str(refusal.value)


@cases("bounded")
async def test_a_runaway_is_stopped_or_cut(targets, case):
    source = source_at(targets[case["dialect"]].url, {"query_timeout_s": 0.4, "max_result_bytes": 2_000_000})
    try:
        result = await source.run(case["sql"], ALL)
    except RefusedError as refusal:
        assert "stopped after" in str(refusal) or "too much memory" in str(refusal)
    else:
        assert result.truncated
        assert len(result.rows) <= 100
        assert len(repr(result.rows)) < 2_100_000
    finally:
        await source.close()


@pytest.mark.parametrize("dialect", ["postgres", "sqlite", "mysql"])
async def test_the_catalog_holds_no_secret(targets, dialect):
    described = repr(await targets[dialect].source.catalog(ALL))
    assert "ada@example.invalid" in described
    assert "CANARY" not in described
    assert "api_token" not in described


# Each makes `t`, in which `{}` is called `x`.
ROUTES = [
    "(SELECT id, {} AS x FROM users) t",
    "(SELECT id, {} x FROM (SELECT * FROM users) a) t",
    "(SELECT a.id, a.{} AS x FROM (SELECT u.* FROM users u) a) t",
    "(WITH a AS (SELECT * FROM users), b(id, x) AS (SELECT id, {} FROM a) SELECT * FROM b) t",
    "(SELECT id, name AS x FROM staff UNION ALL SELECT id, {} FROM users) t",
    "(SELECT id, (SELECT max({}) || '' FROM users) AS x FROM notes) t",
    "(SELECT id, (SELECT {} FROM staff LIMIT 1) AS x FROM users) t",
    "(SELECT id, {} AS x FROM users JOIN (SELECT id FROM notes) n USING (id)) t",
]
USES = [
    "SELECT * FROM {}",
    "SELECT length(t.x) FROM {}",
    "SELECT id FROM {} WHERE x > 'C'",
    "SELECT id FROM {} ORDER BY x",
    "SELECT count(*) FROM {} GROUP BY x",
    "SELECT count(*) FROM {} HAVING min(x) > 'C'",
    "SELECT count(*) FILTER (WHERE x > 'C') FROM {}",
    "SELECT rank() OVER w FROM {} WINDOW w AS (ORDER BY x)",
    "SELECT count(*) FROM {} JOIN notes ON body < x",
    "SELECT count(*) FROM {} NATURAL JOIN (SELECT 'a' AS x) g",
    "SELECT count(*) FROM (SELECT DISTINCT * FROM {}) d",
    "SELECT count(*) FROM (SELECT * FROM {} EXCEPT SELECT 1, 'a') d",
    "SELECT 1 WHERE (1, 'a') IN (SELECT * FROM {})",
]


@pytest.mark.parametrize("dialect", ["postgres", "sqlite", "mysql"])
async def test_every_route_to_every_use_is_open_to_a_plain_column_and_closed_to_a_secret(targets, dialect):
    source = targets[dialect].source
    for route, use in itertools.product(ROUTES, USES):
        if dialect == "mysql" and "FILTER" in use:
            continue
        await source.run(use.format(route.format("email")), ALL)
        with pytest.raises(RefusedError, match="api_token is hidden"):
            await source.guard(use.format(route.format("api_token")), ALL)
