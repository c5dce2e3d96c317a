import pytest

from agent.errors import QueryError
from agent.sources import source as sources
from agent.sources.catalog import Clock, Join, Kind
from tests.agent.sources.opening import ALL, execute, own_rows, rows

BLOG = """
    CREATE TABLE users (id int PRIMARY KEY, email text NOT NULL UNIQUE, plan text, bio text);
    INSERT INTO users VALUES (1, 'a@x', 'pro', '{"a": 1}'),
        (2, 'b@x', 'free', '{}'), (3, 'c@x', 'free', NULL);
    CREATE TABLE posts (id int PRIMARY KEY, author int REFERENCES users (id), score real);
    CREATE TABLE likes (post_id int, "userId" int, stripe_user_id text, PRIMARY KEY ("userId", post_id));
    CREATE VIEW plans AS SELECT plan FROM users;
"""
NUMBERS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 50000)"


async def test_tables_columns_and_keys(create, opened):
    tables = (await opened(create(BLOG)).catalog(ALL)).tables
    assert {key: table.is_view for key, table in tables.items()} == {
        "users": False,
        "posts": False,
        "likes": False,
        "plans": True,
    }
    assert [(c.name, c.kind, c.nullable, c.unique) for c in tables["users"].columns[:3]] == [
        ("id", Kind.INTEGER, False, True),
        ("email", Kind.TEXT, False, True),
        ("plan", Kind.TEXT, True, False),
    ]
    assert tables["posts"].column("SCORE").kind == Kind.NUMBER
    assert tables["likes"].primary_key == ("userId", "post_id")
    assert (tables["users"].rows, tables["posts"].rows) == (3, 0)


async def test_joins_are_declared_or_inferred_from_names(create, opened):
    assert set((await opened(create(BLOG)).catalog(ALL)).joins) == {
        Join("posts", ("author",), "users", ("id",)),
        Join("likes", ("post_id",), "posts", ("id",), declared=False),
        Join("likes", ("userId",), "users", ("id",), declared=False),
    }


async def test_no_join_is_inferred_from_a_doubtful_name_or_across_types(create, opened):
    url = create("""
        CREATE TABLE blog_tag (id int PRIMARY KEY); CREATE TABLE shop_tag (id int PRIMARY KEY);
        CREATE TABLE categories (id int PRIMARY KEY);
        CREATE TABLE notes (id int PRIMARY KEY, tag_id int, category_id text);
        CREATE TABLE blog_entry (id int PRIMARY KEY, tag_id int, parent_category_id int)""")
    joins = (await opened(url).catalog(ALL)).joins
    assert {(j.child, j.parent) for j in joins} == {("blog_entry", "blog_tag"), ("blog_entry", "categories")}


async def test_stored_labels_are_sampled_commonest_first(create, opened):
    tables = (await opened(create(BLOG)).catalog(ALL)).tables
    for plan in (tables["users"].column("plan"), tables["plans"].column("plan")):
        assert (plan.values, plan.all_values, plan.repeats) == (("free", "pro"), True, True)
    assert not tables["users"].column("email").repeats
    assert tables["users"].column("bio").values == ()


async def test_a_large_table_is_estimated_and_sampled_in_part(create, opened):
    url = create(f"CREATE TABLE big AS {NUMBERS} SELECT n AS id, 'v' || n AS label FROM r")
    execute(url, "ANALYZE TABLE big" if url.startswith("mysql") else "ANALYZE")
    table = (await opened(url).catalog(ALL)).tables["big"]
    assert table.rows == pytest.approx(50_000, rel=0.1)
    assert (len(table.column("label").values), table.column("label").all_values) == (1000, False)


async def test_a_costly_view_is_not_run_for_samples(postgres, opened):
    url = postgres.create(f"{BLOG}; CREATE VIEW pairs AS SELECT a.plan FROM users a, users b")
    assert (await opened(url).catalog(ALL)).tables["pairs"].column("plan").values == ()


async def test_schemas_partitions_enums_and_comments(postgres, opened):
    url = postgres.create("""
        CREATE TYPE mood AS ENUM ('sad', 'glad');
        CREATE DOMAIN cents AS bigint;
        CREATE TABLE people (id int PRIMARY KEY, mood mood, owes cents, born date, seen timestamp);
        COMMENT ON TABLE people IS 'Everyone'; COMMENT ON COLUMN people.mood IS 'Today';
        CREATE SCHEMA old; CREATE TABLE old.people (id int);
        CREATE TABLE visits (who int REFERENCES people, at timestamptz, n int) PARTITION BY LIST (n);
        CREATE TABLE visits_1 PARTITION OF visits FOR VALUES IN (1);
        CREATE TABLE visits_2 PARTITION OF visits FOR VALUES IN (2);
        INSERT INTO visits (n) VALUES (1), (2), (2);
        CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM visits;
        CREATE MATERIALIZED VIEW unfilled AS SELECT mood::text FROM people WITH NO DATA""")
    execute(url, "ANALYZE")
    catalog = await opened(url).catalog(ALL)
    assert sorted(catalog.tables) == ["old.people", "people", "totals", "unfilled", "visits"]
    assert catalog.find("PEOPLE", "old").key == "old.people"
    assert catalog.joins == (Join("visits", ("who",), "people", ("id",)),)
    people, visits = catalog.find("people"), catalog.find("visits")
    mood = people.column("mood")
    assert (people.comment, mood.comment, mood.type) == ("Everyone", "Today", "mood")
    assert (mood.kind, mood.values, mood.all_values) == (Kind.TEXT, ("sad", "glad"), True)
    assert people.column("owes").kind == Kind.INTEGER
    assert [people.column(name).clock for name in ("born", "seen")] == [Clock.DATE, Clock.NAIVE]
    assert (visits.rows, visits.column("at").clock) == (3, Clock.AWARE)


async def test_sqlite_comments_and_broken_objects(sqlite_file, opened):
    url = sqlite_file("""
        CREATE TABLE "odd ""name" ( -- Odd things
            a int REFERENCES missing, -- the first
            -- the second
            b text);
        CREATE VIEW broken AS SELECT * FROM missing""")
    catalog = await opened(url).catalog(ALL)
    [table] = catalog.tables.values()
    assert (table.name, table.comment, catalog.joins) == ('odd "name', "Odd things", ())
    assert [column.comment for column in table.columns] == ["the first", "the second"]


STORED = {
    "a TEXT": ("'2027-01-31'", Kind.TIME, Clock.DATE),
    "b DATETIME": ("'2027-01-31 09:30:00'", Kind.TIME, Clock.NAIVE),
    "c TEXT": ("'2027-01-31T09:30:00.000Z'", Kind.TIME, Clock.AWARE),
    "created_at INTEGER": ("1800000000", Kind.TIME, Clock.EPOCH_S),
    "d DATETIME": ("1800000000000", Kind.TIME, Clock.EPOCH_MS),
    "views INTEGER": ("1800000000", Kind.INTEGER, None),
    "load_time INTEGER": ("250", Kind.INTEGER, None),
    "e DATE": ("'31/01/2027'", Kind.TEXT, None),
    "is_paid INTEGER": ("1", Kind.BOOLEAN, None),
    "untyped": ("1.5", Kind.NUMBER, None),
}


async def test_sqlite_times_and_flags_are_told_by_their_values(sqlite_file, opened):
    values = ", ".join(value for value, *_ in STORED.values())
    url = sqlite_file(f"CREATE TABLE t ({', '.join(STORED)}); INSERT INTO t VALUES ({values})")
    columns = (await opened(url).catalog(ALL)).tables["t"].columns
    assert [(column.kind, column.clock) for column in columns] == [entry[1:] for entry in STORED.values()]


async def test_a_new_table_can_be_queried_at_once_and_changes_the_version(create, opened):
    url = create(BLOG)
    source = opened(url)
    before = await source.catalog(ALL)
    assert await source.catalog(ALL) is before
    assert (await opened(url).catalog(ALL)).version == before.version
    execute(url, "CREATE TABLE tags (name text); DROP TABLE likes")
    assert await rows(source, "SELECT count(*) FROM tags") == [(0,)]
    after = await source.catalog(ALL)
    assert after.version != before.version
    assert sorted(after.tables) == ["plans", "posts", "tags", "users"]
    with pytest.raises(QueryError, match='"likes" does not exist'):
        await source.run("SELECT * FROM likes", ALL)


async def test_the_catalog_follows_the_schema_and_the_values_by_itself(create, opened, monkeypatch):
    monkeypatch.setattr(sources, "CHECK_EVERY_S", 0)
    monkeypatch.setattr(sources, "RESAMPLE_EVERY_S", 0)
    url = create(BLOG)
    source = opened(url)
    await source.catalog(ALL)

    async def comes_to_hold(word):
        for _ in range(2000):
            if word in repr(await source.catalog(ALL)):
                return True
            await source.run("SELECT 1", ALL)
        return False

    execute(url, "ALTER TABLE posts ADD COLUMN headline text")
    assert await comes_to_hold("headline")
    execute(url, "UPDATE users SET plan = 'platinum'")
    assert await comes_to_hold("platinum")


async def test_nothing_is_left_open_between_queries(postgres, opened):
    url = postgres.create(BLOG)
    source = opened(url)
    await source.run("SELECT id FROM users", ALL)
    with pytest.raises(QueryError, match="division by zero"):
        await source.run("SELECT id / 0 FROM users", ALL)
    states = """SELECT DISTINCT state FROM pg_stat_activity
        WHERE application_name = 'rowcall' AND datname = current_database()"""
    assert own_rows(url, states) == [("idle",)]
