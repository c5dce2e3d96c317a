# ruff: noqa: ASYNC240  # these tests are async only so that the fakes can answer
import os
from pathlib import Path

import pytest

from tests.fakes.gotify import FakeGotify
from tests.fakes.kubernetes import TOKEN, FakeKubernetes, pod

SETTINGS = """
[sources.blog]
url = '{}'
hide_columns = ["users.email"]
exclude = ["tags"]

[access]
chats = ["C0OPS", -1001234567890]

[glossary.synonyms]
folks = "users"

[digests.morning]
schedule = "weekdays 08:30"
to = ["slack:C0OPS", "telegram:-1001234567890/7", "gotify:phone"]
metrics = ["comments"]
"""


@pytest.fixture
async def gotify():
    async with FakeGotify() as fake:
        yield fake


@pytest.fixture
def everything(demo_file, slack, telegram, gotify, ollama):
    """Sets all up, and gives a way to spoil the settings."""
    telegram.groups[-1001234567890] = {7}
    os.environ.update(slack.variables | telegram.variables | gotify.variables, OLLAMA_HOST=ollama.url)

    def write(*changes):
        text = SETTINGS.format(demo_file)
        for right, wrong in changes:
            text = text.replace(right, wrong)
        Path("rowcall.toml").write_text(text)

    write()
    return write


def lines(said, mark):
    return {line[6:].partition(": ")[0]: line for line in said.splitlines() if line.startswith(mark)}


async def test_all_is_well_and_nobody_hears_of_it(
    run, everything, slack, telegram, gotify, ollama, redis_url
):
    os.environ["ROWCALL_REDIS_URL"] = redis_url
    ollama.reply("Hello"), ollama.reply("Hello")
    code, said = await run("doctor")
    assert code == 0 and not lines(said, "warn"), said
    assert lines(said, "ok").keys() >= {"redis", "store", "glossary", "model qwen3:8b", "model gemma3:12b"}
    assert "with every scope" in said and said.count("Every metric runs") == 3
    assert "Hidden columns: users.email, users.password_hash." in said
    assert "it is excluded, or holds the rows of a table that is: tags." in said
    assert slack.shown == telegram.shown == gotify.messages == []


async def test_each_failure_is_listed_with_its_fix(run, everything, slack, telegram, ollama, closed_port):
    everything(("users.email", "users.emial"), ('= "users"', '= "usrs"'))
    slack.scopes.remove("files:write")
    slack.joined.clear()
    telegram.groups.clear()
    del ollama.models["qwen3:8b"]
    Path("in the way").touch()
    Path(".env").touch()
    Path(".env").chmod(0o644)
    os.environ.update(
        ROWCALL_GOTIFY__PHONE__TOKEN="hunter2",
        ROWCALL_REDIS_URL=f"redis://:hunter2@127.0.0.1:{closed_port}",
        ROWCALL_SOURCES__SHOP__URL=f"postgresql://me:hunter2@127.0.0.1:{closed_port}/shop",
        ROWCALL_DATA_DIR="in the way",
    )
    code, said = await run("doctor")
    fixes = {
        "source shop": "shop",
        "redis": "`redis_url`",
        "slack": "lacks files:write",
        "gotify phone": "Apps page",
        "store": "Set data_dir",
        "digest morning to slack:C0OPS": "/invite",
        "digest morning to telegram:-1001234567890/7": "add the bot to the chat",
        "digest morning to gotify:phone": "Apps page",
        "models": "ollama pull qwen3:8b",
    }
    failed = lines(said, "FAIL")
    assert code == 1 and failed.keys() == fixes.keys() and "hunter2" not in said, said
    told = [line for line in said.splitlines() if line.startswith("FAIL")]
    assert all(any(subject in line and fix in line for line in told) for subject, fix in fixes.items()), said
    assert "chmod 600" in said and '"users.emial" in hide_columns names nothing' in said


async def test_digests_and_models_are_tried_past_a_wrong_glossary(run, everything, ollama):
    everything(('= "users"', '= "usrs"'), ('"comments"', '"zebras"'), ('["C0OPS", ', "["))
    ollama.reply(error=(500, "model requires more system memory")), ollama.reply("Hello")
    failed = lines((await run("doctor"))[1], "FAIL")
    assert "usrs is no table" in failed["glossary"]
    assert "add C0OPS to access.chats" in failed["digest morning to slack:C0OPS"]
    assert "zebras" in failed["digest morning to gotify:phone"]
    assert sum(subject.startswith("model ") for subject in failed) == 1


async def test_each_tool_is_asked(run, demo_file, closed_port):
    async with FakeKubernetes([pod("web")]) as cluster:
        os.environ.update(
            ROWCALL_KUBERNETES__URL=cluster.url,
            ROWCALL_KUBERNETES__TOKEN=TOKEN,
            ROWCALL_PROMETHEUS__URL=f"http://127.0.0.1:{closed_port}",
        )
        _, said = await run("doctor", "--db", demo_file, "--no-model")
    assert "kubernetes" in lines(said, "ok") and "`prometheus.url`" in lines(said, "FAIL")["prometheus"]


async def test_pull_downloads_only_what_is_missing(run, ollama):
    os.environ["OLLAMA_HOST"] = ollama.url
    del ollama.models["qwen3:8b"]
    assert (await run("pull"))[0] == 0
    assert [body["model"] for path, _, body in ollama.traffic if path == "/api/pull"] == ["qwen3:8b"]


async def test_the_demo_database_of_compose_answers(run, postgres):
    script = (Path(__file__).parents[3] / "deploy/demo.sql").read_text()
    place = postgres.create(script.replace("ROLE rowcall", "ROLE visitor")).rpartition("@")[2]
    code, said = await run("ask", "--db", f"postgresql://visitor:demo@{place}", "how many comments?")
    assert code == 0 and "8,000 comments" in said
