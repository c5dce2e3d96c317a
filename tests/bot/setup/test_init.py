# ruff: noqa: ASYNC240  # these tests are async only so that the fakes can answer
import os
import re
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from agent.read.glossary import NO_GLOSSARY
from bot.settings.load import load_settings
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, CHANNEL, USER
from tests.fakes.telegram import TOKEN

SETTINGS, ENV = Path("rowcall.toml"), Path(".env")
PASSWORD = "it's ${HOME}#ü@\\"
SHOP = """
    CREATE TABLE users (id int PRIMARY KEY, name text, password_hash text, created_at timestamp);
    CREATE TABLE orders (id int PRIMARY KEY, status text, total int, created_at timestamp, paid_at timestamp);
    CREATE TABLE "odd
[access]" (id int, amount int);
    INSERT INTO orders VALUES (1, 'paid', 5, '2024-01-01 10:00:00', '2024-01-02 10:00:00'),
        (2, 'refunded', 7, '2024-01-01 11:00:00', '2024-01-02 10:00:00');
"""


def text_of(file):
    return file.read_text(encoding="utf-8")


@pytest.fixture
def shop():
    with closing(sqlite3.connect("my shop.db")) as connection:
        connection.executescript(SHOP)
    return "my shop.db"


async def test_from_options_to_a_bot_that_doctor_passes(run, postgres, slack, telegram):
    url = postgres.create(SHOP)
    with psycopg.connect(url) as admin:
        admin.execute(f"CREATE ROLE founder LOGIN SUPERUSER PASSWORD $p${PASSWORD}$p$")
    os.environ.update(ROWCALL_SLACK__API_URL=slack.api_url, ROWCALL_TELEGRAM__API_URL=telegram.url)
    code, said = await run(
        *("init", "--db", f"postgres+asyncpg://founder:{PASSWORD}@{url.rpartition('@')[2]}"),
        *("--slack-bot-token", BOT_TOKEN, "--slack-app-token", APP_TOKEN, "--telegram-token", TOKEN),
        *("--admin", USER, "--digest-to", f"slack:{CHANNEL}", "--timezone", "Asia/Tokyo"),
    )
    assert code == 0, said
    assert ENV.stat().st_mode & 0o777 == 0o600
    written = tomllib.loads(text_of(SETTINGS))
    assert written["access"] == {"admins": [USER], "users": [], "chats": [CHANNEL]}
    assert written["digests"]["morning"]["metrics"] == ["orders", "new users"]

    code, report = await run("doctor", "--no-model")
    assert code == 0 and "at 08:30, Asia/Tokyo" in report, report
    assert slack.shown == telegram.shown == []
    for secret in ("HOME", BOT_TOKEN, APP_TOKEN, TOKEN):
        assert secret not in said + report + text_of(SETTINGS)


async def test_the_printed_login_reads_every_schema_but_no_secret(run, postgres):
    url = postgres.create(f'{SHOP} CREATE SCHEMA "App"; CREATE TABLE "App".keys (id int, api_token text)')
    _, said = await run("init", "--db", url)
    script = said[said.index("CREATE ROLE") : said.index("Look over")].replace("rowcall", "printed")
    with psycopg.connect(url) as admin:
        admin.execute(script)
    with psycopg.connect(url, user="printed", password="change-me", autocommit=True) as login:
        assert login.execute('SELECT count(*) FROM orders, "App".keys, users').fetchone() == (0,)
        for query in ("SELECT password_hash FROM users", 'SELECT api_token FROM "App".keys'):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                login.execute(query)


async def test_the_login_for_mysql_names_the_database(run, mariadb):
    url = mariadb.create("CREATE TABLE users (id int)")
    _, said = await run("init", "--db", url)
    assert f"GRANT SELECT, SHOW VIEW ON `{url.rpartition('/')[2]}`.* TO rowcall" in said


async def test_the_printed_login_is_the_one_in_the_manual(run, postgres):
    url = postgres.create("CREATE TABLE posts (id int)")
    _, said = await run("init", "--db", url)
    script = said[said.index("CREATE ROLE") : said.index("Look over")]
    lines = script.replace(url.rpartition("/")[2], "app").replace('"', "").strip().splitlines()
    manual = text_of(Path(__file__).parents[3] / "docs/security.md").splitlines()
    assert len(lines) > 5 and set(lines) <= set(manual)


async def test_the_glossary_guesses_nothing_until_uncommented_and_is_valid_then(run, shop):
    assert (await run("init", "--db", shop))[0] == 0
    assert load_settings().glossary == NO_GLOSSARY and not ENV.exists()
    glossary, mark, digest = text_of(SETTINGS).partition("# A first digest")
    SETTINGS.write_text(re.sub(r"(?m)^# (?=(\w+|\".*?\") = )", "", glossary) + mark + digest)
    drafted = load_settings().glossary
    assert drafted.filters["valid"].sql == "status NOT IN ('refunded')"
    assert drafted.measures["revenue"].sql == "sum(total)"
    assert drafted.time_columns == {"orders": "created_at"} and drafted.units["orders.total"] == "cents"
    assert "ok    glossary" in (await run("doctor", "--no-model"))[1]


async def test_a_guess_uses_the_codes_that_are_stored(run, postgres):
    url = postgres.create(
        "CREATE TABLE orders (status int); COMMENT ON COLUMN orders.status IS '1=paid, 2=failed'"
    )
    await run("init", "--db", url)
    assert '"status NOT IN (2)"' in text_of(SETTINGS)


async def test_nothing_is_replaced_unless_told(run, shop, telegram):
    os.environ["ROWCALL_TELEGRAM__API_URL"] = telegram.url
    options = ("init", "--db", shop, "--telegram-token", TOKEN)
    mine = "\ufeff# Mine\r\nOTHER='a b'\r\nROWCALL_TELEGRAM__TOKEN=1:old".encode()
    ENV.write_bytes(mine)
    code, said = await run(*options)
    assert code == 1 and "--force" in said and ENV.read_bytes() == mine and not SETTINGS.exists()

    SETTINGS.write_text("# Mine")
    assert "rowcall.toml exists" in (await run(*options))[1] and text_of(SETTINGS) == "# Mine"

    assert (await run(*options, "--force"))[0] == 0
    assert text_of(ENV) == f"# Mine\nOTHER='a b'\nROWCALL_TELEGRAM__TOKEN='{TOKEN}'\n"
    assert ENV.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--db", ""], "A database is needed"),
        (["--db", "absent.db"], "absent.db"),
        (["--telegram-token", "1:hunter2"], "copy it again from @BotFather"),
        (["--slack-bot-token", "hunter2"], "starts with xoxb-"),
        (["--timezone", "Mars"], "Europe/Berlin"),
        (["--admin", "@ann"], "ids, not names"),
        (["--digest-to", "slack:C0OPS"], "whose token you gave"),
        (["--config", "absent/rowcall.toml"], "folders that exist"),
    ],
)
async def test_a_wrong_answer_is_explained_and_nothing_is_written(run, shop, telegram, options, cause):
    if "--telegram-token" in options:
        os.environ["ROWCALL_TELEGRAM__API_URL"] = telegram.url
    code, said = await run("init", "--db", shop, *options)
    assert code == 1 and cause in said and "hunter2" not in said, said
    assert not SETTINGS.exists() and not ENV.exists()


async def test_in_a_terminal_it_asks_again_after_a_failure(run, shop, telegram, monkeypatch):
    monkeypatch.setattr("bot.setup.init.is_interactive", lambda: True)
    os.environ["ROWCALL_TELEGRAM__API_URL"] = telegram.url
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text(f"absent.db\r'{shop}'\r\r1:wrong\r {TOKEN} \rEurope/Oslo\r4242\r\r")
        code, said = await run("init")
    assert code == 0 and said.count("FAIL") == 2 and "write to the bot once" in said, said
    settings = load_settings()
    assert settings.telegram.token.get_secret_value() == TOKEN and settings.timezone.key == "Europe/Oslo"
    assert settings.digests["morning"].to == ("telegram:4242",)
