import asyncio
import subprocess
import sys

import pytest

from agent.errors import RefusedError, UnavailableError
from agent.models.client import Models
from agent.models.messages import Completion, Message, Tool
from agent.models.options import ModelOptions

SCHEMA = {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]}
TOOL = Tool("run", "Run a query.", SCHEMA)


@pytest.fixture
async def connect(ollama):
    opened = []

    def connect(**options):
        opened.append(Models(ModelOptions(**{"host": ollama.url} | options)))
        return opened[-1]

    yield connect
    for models in opened:
        await models.close()


async def ask(models, role="sql", text="hello", **details):
    details = {"user": "ann", "max_tokens": 50, "progress": lambda _: None} | details
    return await models.complete(role, [Message("user", text)], **details)


async def happens(event):
    assert await asyncio.to_thread(event.wait, 10)


async def test_a_request_leaves_nothing_to_ollamas_defaults(ollama, connect):
    ollama.reply("```sql\nSELECT 1\n```", logprobs=(-0.5, -0.25))
    assert await ask(connect()) == Completion("SELECT 1", logprobs=(-0.5, -0.25))
    assert ollama.requests[0] == {
        "model": "qwen3:8b",
        "messages": [{"role": "user", "content": "hello"}],
        "options": {"num_ctx": 8192, "num_predict": 50, "temperature": 0, "seed": 0, "repeat_penalty": 1},
        "keep_alive": "24h",
        "logprobs": True,
        **dict.fromkeys(["stream", "think", "truncate", "shift"], False),
    }


async def test_a_sample_is_random_but_seeded(ollama, connect):
    ollama.reply()
    await ask(connect(), sample=3)
    assert ollama.requests[0]["options"].items() >= {"temperature": 0.7, "seed": 3}.items()


async def test_a_model_that_must_think_thinks_little(ollama, connect):
    ollama.install("gpt-oss", "thinking", details={"family": "gptoss"})
    ollama.reply()
    await ask(connect(sql="gpt-oss"))
    assert ollama.requests[0]["think"] == "low"


async def test_a_model_with_tools_calls_natively_and_gets_no_format(ollama, connect):
    ollama.reply(arguments={"sql": "SELECT 1"})
    models = connect()
    assert await models.uses_tools("sql")
    assert (await ask(models, tool=TOOL, schema=SCHEMA)).arguments == {"sql": "SELECT 1"}


async def test_a_model_without_tools_is_sent_none(ollama, connect):
    ollama.reply('{"name": "run", "arguments": {"sql": "SELECT 1"}}')
    models = connect()
    assert not await models.uses_tools("chat")
    assert (await ask(models, "chat", tool=TOOL)).arguments == {"sql": "SELECT 1"}


@pytest.mark.parametrize(("text", "arguments"), [('{"sql": "x"}', {"sql": "x"}), ("No JSON today.", None)])
async def test_a_format_is_sent_but_not_trusted(ollama, connect, text, arguments):
    ollama.reply(text)
    assert (await ask(connect(), "chat", schema=SCHEMA)).arguments == arguments
    assert ollama.requests[0]["format"] == SCHEMA


@pytest.mark.parametrize("done_reason", ["length", None])
async def test_a_cut_off_or_looping_reply_is_incomplete(ollama, connect, done_reason):
    ollama.reply("SELECT 1", done_reason=done_reason)
    assert not (await ask(connect())).complete


async def test_a_begun_reply_comes_back_whole(ollama, connect):
    ollama.reply(" 1")
    messages = [Message("user", "one"), Message("assistant", "SELECT")]
    reply = await connect().complete("sql", messages, user="", max_tokens=9, progress=lambda _: None)
    assert reply.text == "SELECT 1"


async def test_overflow_is_refused(ollama, connect):
    ollama.reply("an answer to half of the prompt")
    with pytest.raises(RefusedError, match=r"models\.context_tokens"):
        await ask(connect(context_tokens=100), text="word " * 100)


async def test_odd_text_reaches_the_model_harmlessly(ollama, connect):
    ollama.reply()
    await ask(connect(), "chat", "see [img-0] 猫 \ud83d")
    assert ollama.requests[0]["messages"][0]["content"] == "see [img 0] 猫 \ud83d"


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ((503, "server busy, please try again.  maximum pending requests exceeded"), "overloaded"),
        ((500, "model requires more system memory (9 GiB) than is available (4 GiB)"), "smaller model"),
        ((500, "llama runner process has terminated:\nsignal"), r"terminated: signal\): see Ollama's log"),
        ((404, "model 'qwen3:8b' not found"), "`ollama pull qwen3:8b`"),
        ((401, "unauthorized"), "check the login"),
    ],
)
async def test_a_failure_names_its_fix_and_frees_the_queue(ollama, connect, error, advice):
    ollama.reply(error=error)
    ollama.reply("fine")
    models = connect()
    with pytest.raises(UnavailableError, match=advice):
        await ask(models)
    assert (await ask(models)).text == "fine"


async def test_a_slow_model_is_given_up_on_and_stopped(ollama, connect):
    reply = ollama.reply(hold=True)
    with pytest.raises(UnavailableError, match=r"models\.timeout_s"):
        await ask(connect(timeout_s=0.1))
    await happens(reply.abandoned)


async def test_a_second_call_waits_here_until_the_first_is_cancelled(ollama, connect):
    models, told = connect(), asyncio.Queue()
    held = ollama.reply(hold=True)
    ollama.reply("second")
    first = asyncio.create_task(ask(models))
    await happens(held.arrived)
    second = asyncio.create_task(ask(models, progress=told.put_nowait))
    assert "Waiting" in await told.get()
    assert await models.problem() is None
    assert len(ollama.requests) == 1
    first.cancel()
    await happens(held.abandoned)
    assert (await second).text == "second"


async def test_loading_is_announced_only_when_it_happens(ollama, connect):
    ollama.install("tiny")
    models, told = connect(sql="Tiny"), []
    for _ in range(2):
        ollama.reply()
        await ask(models, progress=told.append)
    assert told == ["Tiny is loading"]


async def test_warming_loads_both_models_as_questions_will_need_them(ollama, connect):
    await connect(context_tokens=2048).warm()
    assert ollama.loaded == {"gemma3:12b": 2048, "qwen3:8b": 2048}


async def test_missing_models_are_named_and_can_be_pulled(ollama, connect):
    models = connect(chat="tiny", sql="tiny")
    await models.warm()
    assert await models.problem() == "Ollama does not have tiny: run `ollama pull tiny`."
    assert await models.missing() == ["tiny"]
    steps = [step async for step in models.pull("tiny")]
    assert steps == [(0, 1000), (500, 1000), (1000, 1000), (1000, 1024), (1012, 1024), (1024, 1024)]
    assert await models.problem() is None


async def test_a_pull_that_fails_halfway_says_why(ollama, connect):
    ollama.pull_error = "no space left on device"
    with pytest.raises(UnavailableError, match=r"could not download tiny \(no space left"):
        _ = [step async for step in connect().pull("tiny")]


async def test_without_ollama_everything_says_how_to_get_it(connect, closed_port):
    models = connect(host=f"me:hunter2@127.0.0.1:{closed_port}")
    await models.warm()
    assert await models.missing() == []
    problem = await models.problem()
    assert problem.startswith(f"Ollama is not running at http://127.0.0.1:{closed_port}: install it")
    for attempt in (ask(models), anext(models.pull("tiny"))):
        with pytest.raises(UnavailableError) as caught:
            await attempt
        assert str(caught.value) == problem


async def test_other_servers_and_unfit_models_are_explained(ollama, connect):
    assert "is not Ollama" in await connect(host=f"{ollama.url}/v1").problem()
    ollama.models["embedder:latest"] = {"capabilities": ["embedding"]}
    assert "can't chat" in await connect(sql="embedder").problem()
    ollama.version = "0.9.6"
    assert "too old" in await connect().problem()


@pytest.mark.parametrize("name", ["big:cloud", "big:120b-cloud", "big:120B-Cloud"])
async def test_a_cloud_tag_is_never_even_looked_up(ollama, connect, name):
    models = connect(chat=name, sql=name, allow_remote=True)
    await models.warm()
    for attempt in (ask(models), anext(models.pull(name))):
        with pytest.raises(UnavailableError, match="cloud"):
            await attempt
    assert {path for path, _, _ in ollama.traffic} == {"/api/version"}


async def test_a_name_pointed_at_the_cloud_is_refused_from_then_on(ollama, connect):
    models = connect()
    assert await models.problem() is None
    ollama.install("qwen3:8b", remote_host="https://cloud.example", remote_model="big")
    with pytest.raises(UnavailableError, match="cloud"):
        await ask(models)
    assert not ollama.requests


async def test_a_remote_server_takes_a_setting(ollama, connect):
    host = f"127.1:{ollama.port}"  # reaches the fake, but is no spelling that we know to be local
    with pytest.raises(UnavailableError, match=r"models\.allow_remote"):
        await ask(connect(host=host))
    assert not ollama.traffic
    assert await connect(host=host, allow_remote=True).problem() is None


async def test_a_local_server_is_not_reached_through_a_proxy(connect, monkeypatch, closed_port):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("no_proxy", "")
    assert await connect().problem() is None


async def test_a_login_is_sent_but_not_logged(ollama, connect, caplog):
    caplog.set_level("DEBUG")
    models = connect(host=f"http://me:hunter2@127.0.0.1:{ollama.port}")
    await models.problem()
    assert ollama.traffic[0][1]["Authorization"] == "Basic bWU6aHVudGVyMg=="
    assert "hunter2" not in caplog.text + repr(models.options)


async def test_the_further_roles_fall_back_to_the_two_models(ollama, connect):
    ollama.install("thinker")
    for models, role in (
        (connect(), "reasoning"),
        (connect(), "vision"),
        (connect(reasoning="thinker"), "reasoning"),
    ):
        ollama.reply()
        await ask(models, role)
    assert [request["model"] for request in ollama.requests] == ["qwen3:8b", "gemma3:12b", "thinker"]
    assert await connect(vision="absent").missing() == ["absent"]


async def test_a_picture_goes_only_to_a_model_that_can_see(ollama, connect):
    ollama.reply("A chart.")
    shown = [Message("user", "What is this?", images=(b"\x89PNG",))]
    details = {"user": "ann", "max_tokens": 9, "progress": lambda _: None}
    blind, seeing = connect(chat="qwen3:8b"), connect()
    assert (await blind.can_see("vision"), await seeing.can_see("vision")) == (False, True)
    with pytest.raises(RefusedError, match=r"models\.vision"):
        await blind.complete("vision", shown, **details)
    assert (await seeing.complete("vision", shown, **details)).text == "A chart."
    assert [request["messages"][0]["images"] for request in ollama.requests] == [["iVBORw=="]]


def test_nothing_heavy_is_imported_until_it_is_needed():
    program = """if True:
        import sys, agent.cache.results, agent.cache.store, agent.models.client as client
        client.Models(client.ModelOptions()), agent.cache.store.open_cache(None)
        print(*{"httpx", "redis", "psycopg"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
