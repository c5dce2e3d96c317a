"""The HTTP door of one real process, which the last test stops."""

import asyncio
import json
import re

import httpx
import openai
import pytest
import pytest_asyncio

from tests.bot.serving.running import HARD, LOYAL, SHOP, TOKEN, execute, running, until
from tests.fakes.ollama import FakeOllama

pytestmark = pytest.mark.asyncio(loop_scope="module")

SUPPORT = "hunter2-opens-orders-alone"
SETTINGS = f"""
access.messages_per_minute = 20
rights.support = {{ chats = [], tables = ["orders"] }}
http.token = "{TOKEN}"
http.clients.desk = {{ token = "{SUPPORT}", rights = "support" }}
"""


@pytest.fixture(scope="module")
def ollama():
    with FakeOllama() as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def server(tmp_path_factory, postgres, ollama):
    shop, store = postgres.create(SHOP), postgres.create()
    variables = {"ROWCALL_SOURCES__SHOP__URL": shop, "ROWCALL_STORE_URL": store, "OLLAMA_HOST": ollama.url}
    async with running(tmp_path_factory.mktemp("http"), SETTINGS, **variables) as server:
        server.store = store
        yield server


@pytest_asyncio.fixture(loop_scope="module")
async def page(server, request):
    """Sends a conversation as a chat page does."""
    address = {"base_url": str(server.http.base_url.join("/v1")), "api_key": TOKEN, "max_retries": 0}
    async with openai.AsyncOpenAI(**address, http_client=httpx.AsyncClient(trust_env=False)) as client:

        async def send(*said, stream=False):
            turns = [[{"role": "assistant", "content": "…"}, {"role": "user", "content": s}] for s in said]
            messages = [{"role": "system", "content": "Be brief."}, *(m for turn in turns for m in turn)]
            reply = await client.chat.completions.create(
                model="rowcall", messages=messages, stream=stream, user=request.node.name
            )
            return reply if stream else reply.choices[0].message.content

        send.client = client
        yield send


async def test_json_with_follow_ups(server):
    answer = await server.ask("how many orders in 2020?", conversation="a")
    assert (answer["status"], answer["route"], answer["rows"]) == ("answered", "direct", [[10]])
    assert (await server.ask("and in 2021?", conversation="a"))["rows"] == [[7]]
    assert (await server.ask("and in 2021?", conversation="a", user="another"))["rows"] == []


async def test_a_stream_tells_of_the_wait(server, ollama):
    ollama.reply(LOYAL)
    response = await server.http.post("/ask", json={"question": HARD, "stream": True})
    events = re.findall(r"event: (\w+)\ndata: (.*)\n\n", response.text)
    assert response.headers["Content-Type"].startswith("text/event-stream")
    assert (events[0][0], events[-1][0], json.loads(events[-1][1])["rows"]) == ("progress", "answer", [[2]])


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", TOKEN, f"Basic {TOKEN}", "Bearer é"])
async def test_only_healthz_is_open(server, header):
    paths = {"/healthz": 200, "/metrics": 401, "/v1/models": 401, "/docs": 404, "/openapi.json": 404}
    headers = {"Authorization": header.encode()}
    assert {path: (await server.http.get(path, headers=headers)).status_code for path in paths} == paths
    for path in ("/ask", "/v1/chat/completions"):
        assert (await server.http.post(path, headers=headers, content="{")).status_code == 401


async def test_a_token_has_its_rights_and_is_audited(server, ollama):
    async def ask(question):
        body, headers = {"question": question, "user": "ann"}, {"Authorization": f"Bearer {SUPPORT}"}
        return (await server.http.post("/ask", json=body, headers=headers)).json()

    assert (await server.ask("how many salaries?"))["rows"] == [[0]]
    assert (await ask("how many orders?"))["rows"] == [[17]]
    assert (await ask("how many salaries?"))["rows"] == []
    audited = "SELECT count(*) FROM rowcall_audit WHERE chat = 'http:desk' AND user_id = 'http:desk/ann'"
    await until(lambda: execute(server.store, audited) == [(2,)])


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"how many orders?", 400, "JSON"),
        (b"\xff", 400, "JSON"),
        (b"[" * 50_000, 400, "JSON"),
        (b"{}", 400, "`question`"),
        (b'{"question": "how many orders?", "frseh": true}', 400, "`frseh`"),
        (b" " * 64_001, 413, "64,000 bytes"),
        (b'{"question": "%s"}' % (b"a" * 1001), 200, "keep it to 1,000"),
        (b'\xef\xbb\xbf{"question": "how many orders?"}', 200, "17"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_bodies(server, body, status, said):
    response = await server.http.post("/ask", content=body)
    assert (response.status_code, said in response.text) == (status, True), response.text


async def test_a_body_of_unstated_length_has_the_same_limit(server):
    async def pieces():
        for _ in range(65):
            yield b" " * 1000

    assert (await server.http.post("/ask", content=pieces())).status_code == 413


async def test_the_rate_limit_is_told_every_time(server):
    body = {"question": "how many orders?", "user": "eager", "stream": True}
    codes = [(await server.http.post("/ask", json=body)).status_code for _ in range(22)]
    assert codes == [200] * 20 + [429] * 2


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", ["/ask", "/v1/chat/completions"])
async def test_hanging_up_cancels_the_work(server, ollama, path, stream):
    held, question = ollama.reply(hold=True), "how many grumpy customers are there"
    body = {"question": question} if path == "/ask" else {"messages": [{"role": "user", "content": question}]}
    asking = asyncio.create_task(server.http.post(path, json=body | {"stream": stream}))
    await until(held.arrived.is_set)
    assert await server.metric("rowcall_model_queue") == 1
    asking.cancel()
    await until(held.abandoned.is_set)
    assert await server.metric("rowcall_model_queue") == 0


async def test_a_chat_page_follows_up_what_it_shows(page):
    first = "how many orders in 2020?"
    assert [model.id async for model in page.client.models.list()] == ["rowcall"]
    assert (await page(first)).startswith("10 ")
    assert (await page("how many customers?")).startswith("3 ")  # in another of its chats
    assert re.match(r"```\nSELECT.*orders", await page(first, "sql"), re.DOTALL)
    assert (await page(first, "sql", [{"type": "text", "text": "and in 2021?"}])).startswith("7 ")
    assert (await page(first, "and in 2020?")).startswith("10 ")  # an edit of the second message


async def test_a_chat_page_gets_a_stream_in_which_values_stay_text(page):
    chunks = [chunk.choices[0] async for chunk in await page("orders by customer", stream=True)]
    text = "".join(chunk.delta.content or "" for chunk in chunks)
    assert "| Zebedee | 12 |\n" in text
    assert r"| !&#91;x&#93;(//x.example/a) \<img> \| \$1\$ | 5 |" in text
    assert chunks[-1].finish_reason == "stop"
    assert "Zebedee,12" in await page("orders by customer", "csv")


async def test_a_chat_page_s_own_chores_reach_no_model(page, ollama):
    before = len(ollama.requests)
    assert await page("### Task:\nMake up a title for this chat.") == "{}"
    assert len(ollama.requests) == before
    with pytest.raises(openai.BadRequestError, match="no question"):
        await page()


async def test_metrics_count_by_route_and_status(server):
    async def counts():
        return [
            await server.metric("rowcall_questions_total", route="direct", status="answered"),
            await server.metric("rowcall_answer_seconds_count", route="direct"),
        ]

    before = await counts()
    await server.ask("how many orders?", user="counted")
    assert await counts() == [count + 1 for count in before]


async def test_sigterm_drains_and_the_log_holds_no_secret_or_row(server, ollama):
    slow = ollama.reply(LOYAL, hold=True)
    finishing = asyncio.create_task(server.ask("how many faithful customers are there", user="a"))
    await until(slow.arrived.is_set)
    ollama.reply(hold=True)
    stuck = asyncio.create_task(server.ask("how many grumpy customers are there", user="b"))

    async def both_wait():
        return await server.metric("rowcall_model_queue") == 2

    await until(both_wait)
    server.process.terminate()
    slow.release()
    assert (await finishing)["rows"] == [[2]]
    assert ((await stuck)["status"], "ask again" in (await stuck)["text"]) == ("error", True)
    assert await server.process.wait() == 0
    assert {"outcome": "stopped", "platform": "http"}.items() <= server.records[-2].items()
    assert not re.search("hunter2|Zebedee|Traceback|never retrieved", server.log), server.log


async def test_with_no_token_only_healthz_answers(tmp_path, demo_file):
    async with running(tmp_path, "", ROWCALL_SOURCES__BLOG__URL=str(demo_file)) as server:
        for header in ("", "Bearer", "Bearer None"):
            headers = {"Authorization": header}
            assert (await server.http.get("/healthz", headers=headers)).text == "ok\n"
            assert (await server.http.get("/metrics", headers=headers)).status_code == 401
            assert (await server.http.post("/ask", headers=headers, json={})).status_code == 401
