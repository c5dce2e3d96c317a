import asyncio

import pytest
from pydantic import ValidationError

from agent.errors import RefusedError, UnavailableError
from agent.models.client import Models
from agent.models.messages import Completion, Message
from agent.models.options import ModelOptions
from tests.agent.models.test_client import SCHEMA, TOOL, ask, happens
from tests.fakes.ollama import FakeOllama

KEY = "sk-hunter2"


@pytest.fixture
def gpu():
    with FakeOllama() as server:
        yield server


@pytest.fixture
async def connect(ollama, gpu):
    opened = []

    def connect(options=None, **own):
        server = {"url": f"{gpu.url}/v1", "roles": ["sql"]} | own
        opened.append(Models(ModelOptions(host=ollama.url, servers={"gpu": server}, **options or {})))
        return opened[-1]

    yield connect
    for models in opened:
        await models.close()


async def test_each_role_goes_to_its_own_server_and_the_key_to_one(ollama, gpu, connect):
    gpu.api_key = KEY
    gpu.reply("```sql\nSELECT 1\n```", logprobs=(-0.5, -0.25))
    gpu.reply("Cut o", done_reason="length", logprobs=())
    ollama.reply("Hello.")
    models = connect(api_key=KEY)
    assert await models.problem() is None
    assert await ask(models) == Completion("SELECT 1", logprobs=(-0.5, -0.25))
    assert await ask(models, "reasoning") == Completion("Cut o", complete=False)
    assert (await ask(models, "chat")).text == "Hello."
    assert gpu.requests[0].items() >= {"model": "qwen3:8b", "max_tokens": 50, "temperature": 0}.items()
    assert not any("Authorization" in headers for _, headers, _ in ollama.traffic)


async def test_ollama_is_not_needed_once_it_has_no_role(ollama, connect):
    models = connect(roles=["chat", "sql"])
    await models.warm()
    assert (await models.problem(), ollama.traffic) == (None, [])


async def test_tools_are_native_by_a_setting_and_a_schema_always(gpu, connect):
    gpu.reply(arguments={"sql": "SELECT 1"})
    gpu.reply('{"sql": "SELECT 2"}')
    assert (await ask(connect(tools=True), tool=TOOL, schema=SCHEMA)).arguments == {"sql": "SELECT 1"}
    assert (await ask(connect(), tool=TOOL, schema=SCHEMA)).arguments == {"sql": "SELECT 2"}
    assert "tools" not in gpu.requests[1]
    assert gpu.requests[1]["response_format"]["json_schema"]["schema"] == SCHEMA


async def test_a_field_that_is_rejected_is_left_out_from_then_on(gpu, connect):
    gpu.rejected = ("chat_template_kwargs", "logprobs", "max_tokens")
    models = connect()
    for _ in range(2):
        gpu.reply("SELECT 1")
        assert await ask(models) == Completion("SELECT 1")
    assert len(gpu.traffic) == 5
    assert gpu.requests[1].items() >= {"max_completion_tokens": 50, "temperature": 0}.items()


async def test_a_picture_goes_only_to_a_server_that_lists_vision(gpu, connect):
    assert not await connect(roles=["chat"]).can_see("vision")
    gpu.reply()
    shown = [Message("user", "What is this?", images=(b"\xff\xd8\xff",))]
    await connect(roles=["chat", "vision"]).complete("vision", shown, user="", max_tokens=9, progress=len)
    assert gpu.requests[0]["messages"][0]["content"] == [
        {"type": "text", "text": "What is this?"},
        {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,/9j/"}},
    ]


async def test_leaving_this_machine_takes_the_servers_own_setting(gpu, connect):
    url = f"http://127.1:{gpu.port}/v1"  # reaches the fake, but is no spelling that we know to be local
    for models in (connect({"allow_remote": True}, url=url), connect({"sql": "big:cloud"})):
        with pytest.raises(UnavailableError, match=r"models\.servers\.gpu\.allow_remote"):
            await ask(models)
    assert not gpu.traffic
    assert await connect(url=url, allow_remote=True).problem() is None


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ((401, f"Incorrect API key: {KEY[:8]}…"), r"gpu\.api_key"),
        ((429, "Rate limit reached"), "overloaded"),
        ((400, '"auto" tool choice requires --enable-auto-tool-choice'), r"gpu\.tools = false"),
        ((500, f"failed on\nBearer {KEY}"), r"failed on Bearer \*\*\*"),
        ((200, "the provider failed"), "the provider failed"),
    ],
)
async def test_a_failure_names_the_server_and_never_the_key(gpu, connect, caplog, error, advice):
    caplog.set_level("DEBUG")
    gpu.reply(error=error)
    models = connect(api_key=KEY, tools=True)
    with pytest.raises(UnavailableError, match=f"The model server gpu .*{advice}") as caught:
        await ask(models)
    assert "hunt" not in str(caught.value) + caplog.text + repr(models.options)


async def test_overflow_is_refused_by_our_count_or_the_servers(gpu, connect):
    with pytest.raises(RefusedError, match=r"models\.context_tokens"):
        await ask(connect({"context_tokens": 50}), text="word " * 100)
    gpu.reply(error=(400, "'max_tokens' is too large: this model's maximum context length is 40 tokens"))
    with pytest.raises(RefusedError, match="the server's context length"):
        await ask(connect())


async def test_a_wrong_set_up_is_explained_and_the_other_roles_work(ollama, gpu, connect, closed_port):
    assert "usually ends in /v1" in await connect(url=gpu.url).problem()
    absent = connect({"sql": "absent"})
    assert "does not list absent: name one that it has (gemma3:12b, qwen3:8b)" in await absent.problem()
    assert await absent.missing() == []
    down = connect(url=f"http://127.0.0.1:{closed_port}/v1")
    assert "can't be reached" in await down.problem()
    ollama.reply("Hello.")
    assert (await ask(down, "chat")).text == "Hello."


async def test_a_slow_server_is_given_up_on(gpu, connect):
    gpu.reply(hold=True)
    with pytest.raises(UnavailableError, match=r"models\.timeout_s"):
        await ask(connect({"timeout_s": 0.1}))


async def test_calls_run_side_by_side_up_to_the_limit(gpu, connect):
    models, told = connect(parallel=2), asyncio.Queue()
    held = [gpu.reply(hold=True) for _ in range(2)]
    gpu.reply("third")
    running = [asyncio.create_task(ask(models)) for _ in held]
    for reply in held:
        await happens(reply.arrived)
    third = asyncio.create_task(ask(models, progress=told.put_nowait))
    assert "Waiting" in await told.get()
    running[0].cancel()
    assert (await third).text == "third"
    running[1].cancel()
    for reply in held:
        await happens(reply.abandoned)


@pytest.mark.parametrize(
    "mistake",
    [
        {"url": "gpu:8000"},
        {"url": "http://me:hunter2@gpu/v1"},
        {"url": "http://gpu/v1?key=hunter2"},
        {"api_key": "Bearer hunter2\n"},
        {"roles": ["writer"]},
        {"roles": ["chat"]},
    ],
)
def test_a_bad_setting_is_rejected_and_not_quoted(mistake):
    server = {"url": "http://gpu/v1", "roles": ["chat"]}
    with pytest.raises(ValidationError) as caught:
        ModelOptions(servers={"a": server, "b": server | {"roles": ["sql"]} | mistake})
    assert "hunter2" not in str(caught.value)
