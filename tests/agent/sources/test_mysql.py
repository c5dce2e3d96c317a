"""What is peculiar to MySQL and MariaDB. The tests that take `create` run on MariaDB too."""

import asyncio
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from agent.answer import Status
from agent.errors import QueryError, RefusedError, UnavailableError
from agent.question import Question
from agent.sources.catalog import Clock, Kind
from tests.agent.guard.test_limits import ENDLESS
from tests.agent.market import MARKET, agent_on, cells, sqlite_file
from tests.agent.plan.test_direct import camel, in_style, wrong_answers
from tests.agent.sources.opening import ALL, execute, own_rows, rows

AS_EPOCHS = re.sub(r"'2\d{3}-[^']*'", r"unix_timestamp(\g<0>) * 1000", MARKET.replace("timestamp", "bigint"))
STYLES = {
    "timestamp": MARKET,
    "datetime": in_style(lambda name: camel(name.capitalize())[:-1].join("``"), camel).replace(
        "timestamp", "datetime"
    ),
    "epoch": AS_EPOCHS,
}


@pytest.mark.parametrize("style", STYLES)
async def test_the_direct_answers_hold(mariadb, style):
    assert await wrong_answers(mariadb.create(STYLES[style])) == {}


async def test_a_question_is_read_back_as_on_any_database(mariadb, tmp_path):
    questions = ("what % of orders are cancelled", "web vs phone revenue", "orders this week vs last week")
    readings = []
    for url in (mariadb.create(MARKET), sqlite_file(tmp_path)):
        async with agent_on(url) as agent:
            readings.append([(await agent.answer(Question(question))).reading for question in questions])
    assert all(readings[0])
    assert readings[0] == readings[1]


async def test_a_written_query_is_mended_and_checked(mariadb):
    last_week = "SELECT count(*) FROM orders WHERE created_at >= '2026-03-08 23:00' AND created_at < '{}'"
    answers = {
        ("how many orders last week", last_week.format("2026-03-15 23:00")): [(3,)],
        ("how many orders last week", last_week.format("2026-03-17")): None,
        ("how many fax orders", r"SELECT count(*) FROM orders WHERE channel = 'fax\\'"): None,
        ("rating per review", "SELECT sum(rating) / count(*) FROM Reviews"): [(3.67,)],
        ("how many web orders", "SELECT count(if(channel = 'web', 1, NULL)) FROM orders"): [(4,)],
        ("the name of the tin mug", "SELECT name || '!' FROM products WHERE name ILIKE 'tin mug'"): [
            ("Tin Mug!",)
        ],
    }
    async with agent_on(mariadb.create(MARKET)) as agent:
        for (question, sql), expected in answers.items():
            answer = await agent.run_sql(sql, question=question)
            assert (answer.status, cells(answer)) == (
                Status.ANSWERED if expected else Status.UNSURE,
                expected or [],
            )


async def test_a_glossary_measure_and_a_backslash_are_spelt_for_it(mariadb):
    url = mariadb.create(MARKET + r"UPDATE orders SET channel = 'pos\\till' WHERE id = 3")
    glossary = {"measures": {"haul": {"table": "orders", "sql": "count(*) + count(DISTINCT status)"}}}
    async with agent_on(url, glossary=glossary) as agent:
        assert cells(await agent.answer(Question("haul this week vs last week"))) == [(3, 6)]
        assert cells(await agent.answer(Question(r'how many orders with channel "pos\till"'))) == [(1,)]


async def test_types_and_values(mariadb, opened):
    url = mariadb.create("""
        CREATE TABLE t (a bigint unsigned COMMENT 'Big', b decimal(30, 10), c boolean, d tinyint(1), e bit(1),
            f enum('it''s', 'b'), g date, h datetime, i timestamp NULL, j time, k blob, l text);
        INSERT INTO t VALUES (18446744073709551615, 12345678901234567890.5, true, 3, 1, 'b', '0000-00-00',
            '2027-01-31 20:00', '2027-01-31 20:00', '-30:00:00', x'ff', '猫🙂')""")
    source = opened(url, zone="Asia/Tokyo")
    table = (await source.catalog(ALL)).tables["t"]
    assert [column.clock or column.kind for column in table.columns] == [
        *(Kind.INTEGER, Kind.NUMBER, Kind.BOOLEAN, Kind.INTEGER, Kind.BOOLEAN, Kind.TEXT),
        *(Clock.DATE, Clock.NAIVE, Clock.AWARE, Kind.OTHER, Kind.OTHER, Kind.TEXT),
    ]
    assert (table.column("a").comment, table.column("f").values) == ("Big", ("it's", "b"))
    [row] = await rows(source, "SELECT * FROM t")
    assert row == (
        *(
            2**64 - 1,
            Decimal("12345678901234567890.5"),
            1,
            3,
            1,
            "b",
            "0000-00-00",
            datetime(2027, 1, 31, 20),
        ),
        *(datetime(2027, 1, 31, 20, tzinfo=UTC), "-30:00:00", b"\xff", "猫🙂"),
    )
    assert row[8].date() == date(2027, 2, 1)


@pytest.mark.parametrize(
    ("source", "target"), [("UTC", "Pacific/Chatham"), ("America/New_York", "Europe/Berlin")]
)
async def test_zones_convert_by_name_with_no_zone_tables(mariadb, opened, source, target):
    url = mariadb.create(
        "CREATE TABLE t AS SELECT timestamp('2026-03-01') + INTERVAL seq HOUR AS a FROM seq_0_to_999"
    )
    sql = f"SELECT convert_tz(a, '{source}', '{target}') FROM t ORDER BY a"
    assert own_rows(url, sql)[0] == (None,)
    result = await opened(url).run(sql, ALL, max_rows=1000)
    moments = [datetime(2026, 3, 1, tzinfo=ZoneInfo(source)) + timedelta(hours=n) for n in range(1000)]
    assert result.rows == tuple((m.astimezone(ZoneInfo(target)).replace(tzinfo=None),) for m in moments)
    assert result.columns == ("convert_tz",)


async def test_what_the_server_would_get_wrong_in_silence_is_an_error(mariadb, opened):
    source = opened(mariadb.create("CREATE TABLE t AS SELECT seq AS n FROM seq_1_to_900"))
    assert await rows(source, "SELECT length(group_concat(n)) FROM t") == [(3491,)]
    with pytest.raises(RefusedError, match="cut a long text or a deep recursion short"):
        await source.run(
            "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r", ALL
        )
    with pytest.raises(QueryError, match="needs zones such as"):
        await source.run("SELECT convert_tz(now(), 'UTC', 'Atlantis')", ALL)
    with pytest.raises(QueryError, match="error in your SQL syntax"):
        await source.run("SELECT charset convert_tz(now(), 'UTC', 'UTC')", ALL)
    with pytest.raises(QueryError, match="function age does not exist"):  # so that a model may repair it
        await source.run("SELECT age(now())", ALL)


async def test_giving_up_kills_the_query_on_the_server(mariadb, opened):
    url = mariadb.create()
    running = (
        "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE 'WITH%'"
    )

    async def until_running(count):
        async with asyncio.timeout(30):
            while own_rows(url, running) != [(count,)]:  # noqa: ASYNC110 (the server offers no event)
                await asyncio.sleep(0.02)

    source = opened(url, {"query_timeout_s": 120})
    asking = asyncio.create_task(source.run(ENDLESS, ALL))
    await until_running(1)
    asking.cancel()
    await asyncio.wait([asking])
    await until_running(0)
    assert await rows(source, "SELECT 1") == [(1,)]


async def test_a_connection_that_the_server_ended_is_replaced(mariadb, opened):
    url = mariadb.create()
    source = opened(url, allow_functions=["connection_id"])
    [(number,)] = await rows(source, "SELECT connection_id()")
    execute(url, f"KILL {number}")
    assert await rows(source, "SELECT connection_id()") != [(number,)]


async def test_an_allowed_function_still_cannot_write(mariadb, opened):
    url = mariadb.create("""CREATE TABLE t (n int);
        CREATE FUNCTION bump() RETURNS int BEGIN INSERT INTO t VALUES (1); RETURN 1; END""")
    with pytest.raises(RefusedError, match="READ ONLY"):
        await opened(url, allow_functions=["bump"]).run("SELECT bump()", ALL)


async def test_the_documented_login_and_one_with_some_columns_only(mariadb, opened):
    url = mariadb.create("""CREATE TABLE users (id int, name text, password text);
        CREATE VIEW names AS SELECT name FROM users;
        CREATE VIEW hints AS SELECT password AS hint FROM users""")
    name, password = url.rpartition("/")[2], "p@ss wörd/猫"
    manual = (Path(__file__).parents[3] / "docs/security.md").read_text(encoding="utf-8")
    script = re.search(r"CREATE USER.*?(?=```)", manual, re.DOTALL)[0]
    execute(
        url, script.replace("app.", f"{name}.").replace("change-me", password).replace("'%'", "'127.0.0.1'")
    )
    login = f"mysql+pymysql://rowcall:{password}@127.0.0.1:{mariadb.port}/{name}?charset=utf8mb4"
    assert (await opened(login).catalog(ALL)).tables.keys() == {"users", "names"}
    execute(
        url,
        f"""REVOKE ALL ON {name}.* FROM rowcall@'127.0.0.1';
        GRANT SELECT (name) ON users TO rowcall@'127.0.0.1';
        GRANT SELECT, SHOW VIEW ON hints TO rowcall@'127.0.0.1'""",
    )
    tables = (await opened(login).catalog(ALL)).tables
    assert {key: [column.name for column in table.columns] for key, table in tables.items()} == {
        "users": ["name"]
    }


async def test_a_wrong_password_or_a_lack_of_tls_is_explained(mariadb, opened):
    url = mariadb.create()
    with pytest.raises(UnavailableError, match="Access denied") as caught:
        await opened(url.replace(mariadb.password, "hunter2")).catalog(ALL)
    assert "hunter2" not in str(caught.value)
    with pytest.raises(UnavailableError, match="offers no TLS"):
        await opened(f"{url}?ssl-mode=REQUIRED").catalog(ALL)
