from datetime import UTC, timedelta, timezone
from fractions import Fraction
from zoneinfo import ZoneInfo

import psycopg
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.answer import Result
from agent.cache.results import dump_result, load_result

ZONES = st.sampled_from([None, UTC, timezone(timedelta(hours=-3, seconds=7))])
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.decimals(),
    st.text(),
    st.sampled_from(["list", "bytes", "Decimal"]),  # stored data that looks like our tags
    st.binary(),
    st.uuids(),
    st.dates(),
    st.timedeltas(),
    st.ip_addresses(),
    st.times(timezones=ZONES).map(lambda time: time.replace(fold=0)),
    st.datetimes(timezones=ZONES).map(lambda moment: moment.replace(fold=0)),
    st.datetimes(timezones=st.just(ZoneInfo("Europe/Berlin"))),
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


def assert_survives(result):
    # By repr, since == takes 1 for 1.0 and True, ignores a decimal's scale and a time's zone, and fails NaN.
    assert repr(load_result(dump_result(result))) == repr(result)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(VALUES, SCALARS), max_size=4), st.booleans())
def test_any_rows_survive(rows, truncated):
    assert_survives(Result(("same", "same"), tuple(rows), truncated))


def test_what_the_driver_returns_survives(postgres):
    with psycopg.connect(postgres.url(), options="-c timezone=Europe/Berlin") as connection:
        row = connection.execute("""
            SELECT 1.50, 'NaN'::numeric, '-inf'::numeric, 'inf'::float8, 'NaN'::float8, '\\x00ff'::bytea,
                '2030-10-27 01:30Z'::timestamptz, '09:30+05:45'::timetz, '-1 day 0.000001 s'::interval,
                gen_random_uuid(), '{"a": ["bytes", "AA=="]}'::jsonb, ARRAY[[1.0, NULL]], ROW(1, 'a'), NULL,
                '192.0.2.1'::inet, '192.0.2.1/24'::inet, '2001:db8::/32'::cidr, '(1,2)'::point,
                numrange(1.5, NULL), 'empty'::int4range, '{[2030-01-01,2030-02-01)}'::datemultirange
        """).fetchone()
    assert_survives(Result(("x",) * len(row), (row,)))


def test_an_unknown_object_becomes_its_text():
    assert load_result(dump_result(Result(("x",), ((Fraction(1, 3),),)))).rows == (("1/3",),)
