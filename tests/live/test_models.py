"""What the fake assumes, checked on real Ollama: scripts/small-model 135M scripts/test -m live"""

import pytest

from agent.errors import RefusedError, UnavailableError
from agent.models.address import parse_address
from agent.models.client import Models
from agent.models.messages import Message, Tool, estimate_tokens
from agent.models.options import ModelOptions

pytestmark = pytest.mark.live

PLAIN, WITH_TOOLS = "smollm2-135m", "smollm2-135m-tools"
SCHEMA = {"type": "object", "properties": {"animal": {"enum": ["cat", "dog"]}}, "required": ["animal"]}
TOOL = Tool("adopt", "Adopt an animal.", SCHEMA)


@pytest.fixture
async def models():
    models = Models(ModelOptions(chat=PLAIN, sql=WITH_TOOLS, context_tokens=256))
    yield models
    await models.close()


async def ask(models, text, *, role="chat", begun=None, **details):
    messages = [Message("user", text)] + ([Message("assistant", begun)] if begun else [])
    details = {"user": "ann", "max_tokens": 8, "progress": lambda _: None} | details
    return await models.complete(role, messages, **details)


async def test_a_warm_model_answers_the_same_twice_without_loading(models):
    assert await models.problem() is None
    await models.warm()
    told = []
    first, second = [await ask(models, "The capital of France?", progress=told.append) for _ in range(2)]
    assert "France" in first.text
    assert (second.text, told) == (first.text, [])
    assert first.logprobs
    assert max(first.logprobs) <= 0


async def test_a_format_holds(models):
    reply = await ask(models, "Cat or dog? Answer in JSON.", schema=SCHEMA, max_tokens=30)
    assert reply.arguments["animal"] in ("cat", "dog")


async def test_a_tool_goes_only_to_a_model_that_takes_it(models):
    assert (await models.uses_tools("chat"), await models.uses_tools("sql")) == (False, True)
    for role in ("chat", "sql"):
        assert (await ask(models, "Adopt a cat.", role=role, tool=TOOL)).logprobs


async def test_a_cut_off_reply_is_incomplete(models):
    reply = await ask(models, "Tell a long story.", max_tokens=3)
    assert (reply.complete, len(reply.logprobs)) == (False, 3)


async def test_a_token_loop_is_incomplete(models):
    reply = await ask(models, "repeat", begun="a" + " a" * 40, max_tokens=100)
    assert not reply.complete
    assert len(reply.logprobs) < 100
    assert reply.text == "a …"


async def test_overflow_is_refused(models):
    with pytest.raises(RefusedError, match="context_tokens"):
        await ask(models, "hi there " * 400)


@pytest.mark.parametrize(
    "text",
    [
        "How many of them were there in the week before last, by kind? ",
        "CREATE TABLE pet_owners (\n    id bigint PRIMARY KEY,\n    born_at timestamptz\n);\n",
        "2031-01-31 09:30:00 | 1234.50 | 7f3c9a1e-52d4 ",
        "Сколько их было? 上周有多少 🙂 ",
    ],
)
async def test_a_prompt_that_fits_by_our_estimate_fits(models, text):
    reply = await ask(models, text * (240 // estimate_tokens(text)), begun="I", max_tokens=1)
    assert reply.text.startswith("I")


async def test_a_missing_model_is_named():
    models = Models(ModelOptions(chat=PLAIN, sql="absent"))
    assert await models.missing() == ["absent"]
    await models.close()


async def test_the_openai_compatible_api():
    url = f"{parse_address(ModelOptions().host).url}/v1"
    server = {"url": url, "roles": ["chat", "sql"], "tools": True}
    models = Models(ModelOptions(chat=PLAIN, sql=WITH_TOOLS, servers={"own": server}))
    assert await models.problem() is None
    reply = await ask(models, "Tell a long story.", max_tokens=3)
    assert (bool(reply.text), reply.complete, len(reply.logprobs)) == (True, False, 3)
    reply = await ask(models, "Cat or dog? Answer in JSON.", schema=SCHEMA, max_tokens=30)
    assert reply.arguments["animal"] in ("cat", "dog")
    assert (await ask(models, "Adopt a cat.", role="sql", tool=TOOL)).logprobs
    with pytest.raises(UnavailableError, match=r"own\.tools = false"):
        await ask(models, "Adopt a cat.", tool=TOOL)
    await models.close()
