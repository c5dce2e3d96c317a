"""On a real Prometheus, with a scripted model."""

import json
from datetime import datetime, timedelta

import pytest

from agent.answer import Status
from agent.question import Question, Rights
from agent.tools.options import PrometheusOptions
from agent.tools.prometheus.checks import Metrics, faults
from agent.tools.prometheus.server import Server
from agent.tools.prometheus.tool import Prometheus
from bot.commands.files import deserves_a_chart
from digests.definition import DigestOptions
from digests.records import Digest, Memory
from digests.reporter import Reporter
from tests import servers
from tests.agent.equipped import choose, equipped
from tests.agent.market import BERLIN, cells

NOW = datetime.now(BERLIN).replace(minute=0, second=0, microsecond=0) - timedelta(hours=4)
# Each minute for three hours: 60 good requests and 6 failed ones.
SERIES = [
    ({"__name__": "http_requests_total", "code": "200", "job": "api"}, lambda minute: 60 * minute),
    ({"__name__": "http_requests_total", "code": "500", "job": "api"}, lambda minute: 6 * minute),
    ({"__name__": "queue_depth", "queue": "mail"}, lambda _: 7),
    ({"__name__": "queue_depth", "queue": "video"}, lambda _: 3),
]
FAILED = 'round(sum(increase(http_requests_total{code="500"}[$__range])))'


@pytest.fixture(scope="module")
def prometheus():
    start = int(NOW.timestamp()) - 180 * 60
    with servers.Prometheus() as server:
        server.write((labels, [(start + 60 * n, at(n)) for n in range(181)]) for labels, at in SERIES)
        yield server


@pytest.fixture
async def agent(prometheus, market_file, ollama):
    tools = [Prometheus(PrometheusOptions(url=prometheus.url), 100)]
    async with equipped(market_file, ollama, NOW, tools=tools) as agent:
        yield agent


def writes(ollama, *queries, over_time=False):
    choose(ollama, "prometheus")
    for query in queries:
        ollama.reply(json.dumps({"promql": query, "over_time": over_time}))


async def test_a_figure_over_a_period_after_a_repair(agent, ollama):
    writes(ollama, FAILED.replace("code", "status"), FAILED)
    answer = await agent.answer(Question("how many requests failed in the last 2 hours?"))
    assert (answer.text, answer.sql) == ("720", FAILED.replace("$__range", "7200s"))
    offered, asked, repair = ([m["content"] for m in request["messages"]] for request in ollama.requests)
    assert "- prometheus: metrics of" in offered[0]
    assert 'http_requests_total{code="200"|"500", job="api"} counter' in asked[0]
    assert "has no label status" in repair[-1]


async def test_a_trend_makes_a_chart(agent, ollama):
    writes(ollama, "queue_depth", over_time=True)
    answer = await agent.answer(Question("graph the queue depth over the last hour"))
    assert (answer.result.columns, answer.result.rows[-1]) == (("time", "mail", "video"), (NOW, 7, 3))
    assert deserves_a_chart(answer)


@pytest.mark.parametrize(
    ("question", "query", "doubt"),
    [
        ("queue depth", "sum(queue_length)", "no metric queue_length"),
        ("queue depth", 'queue_depth{queue="post"}', 'no series with queue="post"'),
        ("queue depth", "sum by (team) (queue_depth)", "no label team"),
        ("queue depth", "vector(9)", "reads no metric"),
        ("queue depth", "sum(queue_depth", "not valid PromQL"),
        ("video queue depth", "sum(queue_depth)", 'leaves out queue="video"'),
        ("requests in the last hour", "sum(http_requests_total)", "rate() or increase()"),
        ("requests in the last hour", "sum(increase(http_requests_total[5m]))", "must cover"),
    ],
)
async def test_a_faulty_query_is_withheld(agent, ollama, question, query, doubt):
    writes(ollama, query, query)
    answer = await agent.answer(Question(question))
    assert (answer.status, answer.result.rows) == (Status.UNSURE, ())
    assert doubt in answer.text


async def test_an_hour_with_no_sample_is_a_gap(agent):
    skipped = int(NOW.timestamp()) - 3600
    answer = await agent.answer(Question(f"promql: (vector(time()) != {skipped})[3h30m:1h]"))
    assert [value is None for _, value in answer.result.rows] == [False, False, True, False]


async def test_a_gauge_has_no_rate(prometheus):
    metrics = Metrics(["queue_depth"], {"queue_depth": {"type": "gauge"}})
    server = Server(PrometheusOptions(url=prometheus.url))
    assert "is a gauge" in (await faults("rate(queue_depth[5m])", metrics, server, over_period=False))[0]


async def test_typed_promql_and_rights(agent, ollama):
    typed = "promql: queue_depth"
    for rights in (Rights(), Rights(sources=("prom*",))):
        assert cells(await agent.answer(Question(typed, rights))) == [("mail", 7), ("video", 3)]
    assert "Prometheus rejected the query" in (await agent.answer(Question("promql: sum("))).text
    plan = (await agent.answer(Question(typed))).plan
    for rights in (Rights(sources=("shop",)), Rights(tables=("orders",))):
        choose(ollama, None)
        assert not (await agent.answer(Question(typed, rights))).result.rows
        assert "prometheus" not in ollama.requests[-1]["messages"][0]["content"]
        assert (await agent.run(plan, rights)).status is Status.REFUSED


async def test_a_chat_with_no_database_can_ask(agent, ollama):
    writes(ollama, "sum(queue_depth)")
    assert (await agent.answer(Question("total queue depth", Rights(sources=("prometheus",))))).text == "10"


async def test_canned_promql_in_a_digest(agent):
    async def vocabulary():
        return ""

    metrics = [f"Failed: promql: {FAILED}", "promql: sum(queue_depth)"]
    definition = DigestOptions(schedule="8am", to="slack:C1", period="last 1h", metrics=metrics)
    digest = Digest(name="ops", definition=definition, zone=BERLIN, next_run=None)
    report = await Reporter(lambda _: agent, ["shop"], vocabulary).report(digest, NOW, Rights(), Memory())
    failed, depth = report.measurements
    assert (failed.history[-2:], depth.value, depth.over_period) == ((360, 360), 10, False)


async def test_an_outage_is_named_and_the_rest_works(market_file, ollama, closed_port):
    tools = [Prometheus(PrometheusOptions(url=f"http://me:hunter2@127.0.0.1:{closed_port}"), 100)]
    async with equipped(market_file, ollama, tools=tools) as agent:
        answer = await agent.answer(Question("promql: up"))
        assert answer.text == "Can't reach Prometheus: check that it is up, and `prometheus.url`."
        assert cells(await agent.answer(Question("how many reviews"))) == [(3,)]
