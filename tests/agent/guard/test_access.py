"""The owner's settings, a chat's rights and the login's own privileges."""

import re
from pathlib import Path

import pytest

from agent.errors import QueryError, RefusedError
from agent.question import Rights
from tests.agent.sources.opening import ALL, execute, rows

SCRIPT = """
    CREATE TABLE people (id int PRIMARY KEY, name text, salary int, api_token text);
    INSERT INTO people VALUES (1, 'Ada', 900, 'tok');
    CREATE TABLE posts (id int PRIMARY KEY, person_id int REFERENCES people (id), title text);
    INSERT INTO posts VALUES (1, 1, 'Hello');
    CREATE VIEW pay AS SELECT name, salary * 12 AS yearly FROM people;
"""


async def refused(source, sql, why, rights=ALL):
    with pytest.raises(RefusedError, match=why):
        await source.run(sql, rights)


async def columns(source, table, rights=ALL):
    return [column.name for column in (await source.catalog(rights)).tables[table].columns]


@pytest.mark.parametrize("pattern", ["salary", "People.SAL*", "*.people.salary"])
async def test_the_owner_hides_a_column_and_what_views_make_of_it(create, opened, pattern):
    source = opened(create(SCRIPT), hide_columns=[pattern])
    await refused(source, "SELECT avg(salary) FROM people", "people.salary is hidden")
    await refused(source, "SELECT yearly FROM pay", "is hidden")
    assert await rows(source, "SELECT name FROM pay") == [("Ada",)]
    assert await columns(source, "people") == ["id", "name"]


async def test_the_owner_shows_a_column_unless_the_chat_hides_it(create, opened):
    source = opened(create(SCRIPT), show_columns=["people.api_token"])
    assert await rows(source, "SELECT * FROM people") == [(1, "Ada", 900, "tok")]
    await refused(source, "SELECT * FROM people", "is hidden", Rights(hidden_columns=("api_token",)))


async def test_a_chat_sees_only_its_tables_and_columns(create, opened):
    source, chat = opened(create(SCRIPT)), Rights(tables=("peo*",), hidden_columns=("name",))
    for sql in ("SELECT title FROM posts", "SELECT name FROM people"):
        assert await rows(source, sql)
        await refused(source, sql, "may not be read|is hidden", chat)
    catalog = await source.catalog(chat)
    assert (list(catalog.tables), catalog.joins) == (["people"], ())
    assert "Ada" not in repr(catalog)


async def test_a_chat_without_the_source_sees_nothing(create, opened):
    source, chat = opened(create(SCRIPT)), Rights(sources=("other",))
    await refused(source, "SELECT 1", "may not use the source app", chat)
    assert (await source.catalog(chat)).tables == {}


async def test_include_lists_all_that_may_be_read(create, opened):
    source = opened(create(SCRIPT), include=["POST*"])
    assert list((await source.catalog(ALL)).tables) == ["posts"]
    await refused(source, "SELECT 1 FROM posts WHERE EXISTS (SELECT 1 FROM people)", "people may not be read")


async def test_exclude_covers_views_unless_they_are_included_by_name(create, opened):
    url = create(SCRIPT)
    source = opened(url, exclude=["people"])
    assert list((await source.catalog(ALL)).tables) == ["posts"]
    await refused(source, "SELECT name FROM pay", "excluded")
    assert await rows(opened(url, include=["pay"], exclude=["people"]), "SELECT name FROM pay") == [("Ada",)]


async def test_the_owner_allows_a_function_with_its_views_and_operators(postgres, opened):
    url = postgres.create("""
        CREATE FUNCTION add(a int, b int) RETURNS int LANGUAGE sql AS 'SELECT a + b';
        CREATE OPERATOR <+> (LEFTARG = int, RIGHTARG = int, FUNCTION = add);
        CREATE VIEW total AS SELECT add(1, 2)""")
    strict, lenient = opened(url), opened(url, allow_functions=["ADD"])
    for sql in ("SELECT add(1, 2)", "SELECT 1 <+> 2", "SELECT * FROM total"):
        await refused(strict, sql, "add.*allow_functions")
        assert await rows(lenient, sql) == [(3,)]


async def test_the_owner_allows_a_sqlite_function(sqlite_file, opened):
    url = sqlite_file(SCRIPT)
    await refused(opened(url), "SELECT changes()", "allow_functions")
    assert await rows(opened(url, allow_functions=["changes"]), "SELECT changes()") == [(0,)]


async def test_an_allowed_function_still_cannot_write_or_leave_a_setting(postgres, opened):
    url = postgres.create("CREATE SEQUENCE numbers")
    source = opened(url, allow_functions=["nextval", "set_config", "current_setting"])
    await refused(source, "SELECT nextval('numbers')", "read-only")
    await source.run("SELECT set_config('application_name', 'changed', false)", ALL)
    assert await rows(source, "SELECT current_setting('application_name')") == [("rowcall",)]


@pytest.mark.parametrize("partitioned", ["logs", "logs_1"])
async def test_partitions_and_their_parent_share_what_is_hidden_or_excluded(postgres, opened, partitioned):
    url = postgres.create("""
        CREATE TABLE logs (id int, ip text) PARTITION BY LIST (id);
        CREATE TABLE logs_1 PARTITION OF logs FOR VALUES IN (1)""")
    hiding, excluding = opened(url, hide_columns=[f"{partitioned}.ip"]), opened(url, exclude=[partitioned])
    for table in ("logs", "logs_1"):
        await refused(hiding, f"SELECT ip FROM {table}", "is hidden")
        await refused(excluding, f"SELECT id FROM {table}", "excluded")


async def test_a_view_that_is_redefined_is_judged_anew_at_once(create, opened):
    url = create(SCRIPT)
    source = opened(url)
    assert await rows(source, "SELECT name FROM pay") == [("Ada",)]
    execute(url, "DROP VIEW pay; CREATE VIEW pay AS SELECT api_token AS name FROM people")
    await refused(source, "SELECT name FROM pay", "is hidden")


async def test_a_secret_that_is_added_is_hidden_from_a_star_at_once(create, opened):
    url = create(SCRIPT)
    source = opened(url)
    assert await rows(source, "SELECT * FROM posts")
    execute(url, "ALTER TABLE posts ADD COLUMN password text DEFAULT 'x'")
    await refused(source, "SELECT * FROM posts", "is hidden")


async def test_an_error_does_not_quote_a_row_that_a_view_keeps_back(postgres, opened):
    url = postgres.create(f"{SCRIPT}; CREATE VIEW few AS SELECT name FROM people WHERE md5(md5(name)) = ''")
    with pytest.raises(QueryError) as error:
        await opened(url).run("SELECT 1 FROM few WHERE name::bool", ALL)
    assert str(error.value) == "invalid text representation"


def as_role(url, role):
    return re.sub(r"//[^@]*@", f"//{role}:pw@", url)


async def test_row_security_holds(postgres, opened):
    url = postgres.create("""
        CREATE ROLE tenant LOGIN PASSWORD 'pw';
        CREATE TABLE docs (owner text, title text) PARTITION BY LIST (owner);
        CREATE TABLE docs_all PARTITION OF docs DEFAULT;
        INSERT INTO docs VALUES ('tenant', 'Mine'), ('other', 'Theirs');
        ALTER TABLE docs ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON docs USING (owner = current_user);
        CREATE FUNCTION may_see() RETURNS bool LANGUAGE sql AS 'SELECT true';
        CREATE TABLE memos (title text);
        ALTER TABLE memos ENABLE ROW LEVEL SECURITY;
        CREATE POLICY custom ON memos USING (may_see());
        GRANT SELECT ON docs, docs_all, memos TO tenant; ANALYZE""")
    source = opened(as_role(url, "tenant"))
    assert await rows(source, "SELECT title FROM docs") == [("Mine",)]
    assert "Theirs" not in repr(await source.catalog(ALL))
    await refused(source, "SELECT title FROM docs_all", "row security")
    await refused(source, "SELECT title FROM memos", "may_see")


async def test_the_documented_login_reads_only_what_it_is_granted(postgres, opened):
    page = (Path(__file__).parents[3] / "docs/security.md").read_text(encoding="utf-8")
    url = postgres.create("""
        CREATE TABLE users (id int, name text, email text, created_at date);
        CREATE TABLE posts (id int)""")
    script = re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1]
    database = url.rpartition("/")[2]
    execute(url, script.replace("change-me", "pw").replace("DATABASE app", f"DATABASE {database}"))
    execute(url, "CREATE TABLE later (id int)")
    source = opened(as_role(url, "rowcall"))
    assert sorted((await source.catalog(ALL)).tables) == ["later", "posts", "users"]
    assert await columns(source, "users") == ["id", "name", "created_at"]
    assert await rows(source, "SELECT count(*) FROM users") == [(0,)]
    await refused(source, "SELECT email FROM users", "permission denied")
