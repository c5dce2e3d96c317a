import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import QueryError, RefusedError
from agent.guard.access import Access
from agent.guard.verdict import judge
from agent.sources.catalog import Column, Kind, Table
from agent.sources.options import SourceOptions
from agent.sources.schema import Relation, Schema
from tests.agent.sources.opening import ALL, own_rows, rows

COUNTING = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 900)"
ENDLESS = f"{COUNTING} SELECT sum(a.n + b.n + c.n + d.n) FROM r a, r b, r c, r d"


@pytest.mark.parametrize(("stored", "truncated"), [(3, False), (4, True)])
async def test_rows_are_cut_only_past_the_cap(create, opened, stored, truncated):
    source = opened(create("CREATE TABLE t (n int)"), {"max_rows": 3})
    result = await source.run(f"{COUNTING} SELECT n FROM r LIMIT {stored}", ALL)
    assert (result.rows, result.truncated) == (((1,), (2,), (3,)), truncated)
    assert len((await source.run(f"{COUNTING} SELECT n FROM r", ALL, max_rows=500)).rows) == 500


async def test_bytes_are_capped_by_whole_rows(create, opened):
    source = opened(create("CREATE TABLE t (n int)"), {"max_result_bytes": 1000})
    result = await source.run(f"{COUNTING} SELECT '{'é' * 200}' FROM r LIMIT 5", ALL)
    assert (result.rows, result.truncated) == ((("é" * 200,),) * 2, True)
    with pytest.raises(RefusedError, match="first row alone is over 1,000 bytes"):
        await source.run(f"SELECT '{'x' * 1001}'", ALL)


async def test_the_deadline_stops_a_query_and_the_next_one_runs(create, opened):
    source = opened(create("CREATE TABLE t (n int)"), {"query_timeout_s": 1, "connections": 1})
    with pytest.raises(RefusedError, match="stopped after 1 s"):
        await source.run(ENDLESS, ALL)
    assert await rows(source, "SELECT 1") == [(1,)]


async def until_running(url, count):
    sql = """SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
        AND application_name = 'rowcall' AND state = 'active' AND query LIKE '%RECURSIVE%'"""
    async with asyncio.timeout(30):
        while own_rows(url, sql) != [(count,)]:  # noqa: ASYNC110 (the server offers no event)
            await asyncio.sleep(0.02)


async def test_giving_up_cancels_the_query_on_the_server(postgres, opened):
    url = postgres.create()
    source = opened(url, {"query_timeout_s": 120})
    asking = asyncio.create_task(source.run(ENDLESS, ALL))
    await until_running(url, 1)
    asking.cancel()
    await asyncio.wait([asking])
    await until_running(url, 0)
    assert await rows(source, "SELECT 1") == [(1,)]


async def test_connections_are_capped(postgres, opened):
    source = opened(postgres.create(), {"connections": 2}, allow_functions=["pg_backend_pid"])
    pids = await asyncio.gather(*(rows(source, "SELECT pg_backend_pid()") for _ in range(10)))
    assert len({pid for [(pid,)] in pids}) == 2


def access(dialect):
    columns = tuple(Column("t", name, "text", Kind.TEXT) for name in ("a", "password"))
    schema = Schema(dialect, "", {"t": Relation(Table("t", "public", "t", columns))})
    return Access(schema, SourceOptions(url="unused"), ALL)


DOUBLING = ", ".join(f"c{n + 1} AS (SELECT *, * FROM c{n})" for n in range(40))
TOO_MUCH = {
    "longer than 20,000 characters": "SELECT " + "1 + " * 5000 + "1",
    "more than 30 brackets deep": "SELECT " + "(" * 5000 + "1" + ")" * 5000,
    "more than 100 tables": "SELECT 1 FROM t" + ", t" * 100,
    "more than 2000 columns": f"WITH c0 AS (SELECT 1 AS a), {DOUBLING} SELECT 1",
}


@pytest.mark.parametrize("dialect", ["postgres", "sqlite", "mysql"])
@pytest.mark.parametrize("limit", TOO_MUCH)
def test_an_oversized_query_is_refused(dialect, limit):
    with pytest.raises(RefusedError, match=limit):
        judge(TOO_MUCH[limit], access(dialect))


@pytest.mark.parametrize(
    "opening", ["(SELECT ", "(SELECT 1 FROM t WHERE a IN ", "(WITH c AS (SELECT 1) SELECT "]
)
def test_the_deepest_nesting_allowed_is_judged(opening):
    assert judge("SELECT " + opening * 29 + "(1)" + ")" * 29, access("postgres"))


@pytest.mark.parametrize("sql", ["", " ; ", "-- note", "SELECT 'a", "SELECT (1", "SELECT 1)", "SELECT '\0'"])
def test_a_malformed_query_is_an_error_to_repair(sql):
    with pytest.raises(QueryError):
        judge(sql, access("postgres"))


PIECES = """SELECT FROM WHERE WITH RECURSIVE AS t a . * , ( ) (1) (a) (t) () JOIN ON USING NATURAL LATERAL
    ROWS UNION ALL ORDER BY GROUP HAVING DISTINCT TABLE VALUES IN IS :: 1 'x' "a" count SEARCH ;"""


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    st.sampled_from(["postgres", "sqlite", "mysql"]),
    st.sampled_from(["SELECT", "SELECT a FROM", "SELECT a FROM t", "WITH"]),
    st.lists(st.sampled_from(PIECES.split()), max_size=8),
)
def test_any_jumble_is_judged_or_explained(dialect, start, pieces):
    sql = " ".join([start, *pieces])
    try:
        assert sql.startswith(judge(sql, access(dialect)).sql)
    except (QueryError, RefusedError) as error:
        assert str(error)
