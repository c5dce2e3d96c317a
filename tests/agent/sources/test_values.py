from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

from tests.agent.sources.opening import ALL, execute, rows

POSTGRES = {
    "12345678901234567890.123456789012345678900": Decimal("12345678901234567890.123456789012345678900"),
    "9223372036854775807": 2**63 - 1,
    "0.1::float8 + 0.2": 0.30000000000000004,
    "'NaN'::numeric": Decimal("NaN"),
    "'-infinity'::float8": float("-inf"),
    "true": True,
    "NULL": None,
    "''": "",
    "'naïve 😀 %s $1 \\'": "naïve 😀 %s $1 \\",
    "date '2027-01-31'": date(2027, 1, 31),
    "date 'infinity'": "infinity",
    "date '0044-03-15 BC'": "0044-03-15 BC",
    "timestamptz '-infinity'": "-infinity",
    "timestamp '2027-01-31 09:30:00.000001'": datetime(2027, 1, 31, 9, 30, 0, 1),
    "time '09:30'": time(9, 30),
    "time '24:00'": "24:00:00",
    "interval '1 month 2 days 3 seconds'": "1 mon 2 days 00:00:03",
    "'00000000-0000-0000-0000-000000000001'::uuid": UUID(int=1),
    "'\\x00ff'::bytea": b"\x00\xff",
    """'{"a": [0.10, null]}'::jsonb""": {"a": [Decimal("0.10"), None]},
    "ARRAY[[1, NULL], [3, 4]]": [[1, None], [3, 4]],
    "ARRAY[date '2027-01-31', 'infinity']": [date(2027, 1, 31), "infinity"],
    "ARRAY['glad'::mood]": ["glad"],
    "int4range(1, 5)": "[1,5)",
    "'10.0.0.0/8'::cidr": "10.0.0.0/8",
    "ROW(1, 'a')": "(1,a)",
}


async def test_postgres_values_survive_whatever_the_databases_settings(postgres, opened):
    url = postgres.create("CREATE TYPE mood AS ENUM ('glad')")
    unusual = ("datestyle = German", "intervalstyle = iso_8601", "extra_float_digits = -3")
    for setting in (*unusual, "standard_conforming_strings = off", "bytea_output = escape"):
        execute(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET {setting}")
    [row] = await rows(opened(url), f"SELECT {', '.join(POSTGRES)}")
    assert list(map(repr, row)) == list(map(repr, POSTGRES.values()))


async def test_sqlite_values_survive(sqlite_file, opened):
    source = opened(sqlite_file("CREATE TABLE t (n)"))
    sql = "SELECT 9223372036854775807, 0.1 + 0.2, 1e999, x'00ff', NULL, '😀', CAST(x'61ff' AS TEXT)"
    expected = (2**63 - 1, 0.30000000000000004, float("inf"), b"\x00\xff", None, "😀", "a\ufffd")
    assert await rows(source, sql) == [expected]


async def test_two_columns_of_one_name_and_a_row_of_nulls(create, opened):
    source = opened(create("CREATE TABLE t (n int)"))
    result = await source.run("SELECT 1 AS a, 2 AS a UNION ALL SELECT NULL, NULL", ALL)
    assert (result.columns, result.rows, result.truncated) == (("a", "a"), ((1, 2), (None, None)), False)
    empty = await source.run("SELECT n FROM t", ALL)
    assert (empty.columns, empty.rows, empty.truncated) == (("n",), (), False)


async def test_postgres_works_in_our_zone(postgres, opened):
    source = opened(postgres.create(), zone="Asia/Tokyo")
    [(moment, day)] = await rows(
        source, "SELECT t, t::date FROM (SELECT timestamptz '2027-01-31 20:00Z' t) s"
    )
    assert (moment, moment.hour, day) == (datetime(2027, 1, 31, 20, tzinfo=UTC), 5, date(2027, 2, 1))


async def test_sqlite_works_in_our_zone(sqlite_file, opened):
    source = opened(sqlite_file("CREATE TABLE t (n)"), zone="Asia/Tokyo")
    assert await rows(source, "SELECT datetime('2027-01-31 20:00', 'localtime')") == [
        ("2027-02-01 05:00:00",)
    ]
