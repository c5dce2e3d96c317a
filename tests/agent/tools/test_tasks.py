import json
import sys

import pytest
from aiohttp import test_utils, web
from pydantic import ValidationError

from agent.answer import Proposal
from agent.errors import UnavailableError
from agent.question import Question
from agent.tools.options import TaskOptions
from agent.tools.runner import run_task
from agent.tools.tasks import Tasks
from tests.agent.equipped import choose, equipped

WEB = Proposal("restart", (("service", "web"),))


@pytest.mark.parametrize(
    ("task", "values", "proposal"),
    [("restart", ["web"], WEB), ("restart", ["web2"], None), ("restart", [], None), ("wipe", [], None)],
)
async def test_a_model_proposes_only_what_is_listed(market_file, ollama, tmp_path, task, values, proposal):
    command = ["touch", f"{tmp_path}/{{service}}"]
    restart = TaskOptions(description="Restart a service", command=command, choices={"service": ["web"]})
    choose(ollama, "tasks")
    ollama.reply(json.dumps({"task": task, "values": values}))
    async with equipped(market_file, ollama, tools=[Tasks({"restart": restart})]) as agent:
        answer = await agent.answer(Question("please bounce the site"))
    assert (answer.proposal, answer.model_calls) == (proposal, 2)
    assert not (tmp_path / "web").exists()


@pytest.mark.parametrize(
    ("code", "timeout_s", "expected"),
    [
        ("import time; time.sleep(60)", 0.1, "did not finish within 0.1 s"),
        ("import os; exit(4 if 'ROWCALL_REDIS_URL' in os.environ else 3)", 60, "exit code 3"),
    ],
)
async def test_a_command_that_fails(monkeypatch, code, timeout_s, expected):
    monkeypatch.setenv("ROWCALL_REDIS_URL", "secret")
    with pytest.raises(UnavailableError, match=expected):
        await run_task(
            WEB, TaskOptions(description="x", command=[sys.executable, "-c", code], timeout_s=timeout_s)
        )


async def test_a_webhook_is_posted_once():
    bodies = []

    async def hook(request):
        bodies.append(await request.json())
        return web.Response(status=503 if bodies[1:] else 204)

    async with test_utils.RawTestServer(hook) as server:
        task = TaskOptions(description="x", webhook=str(server.make_url("/secret")))
        await run_task(WEB, task)
        with pytest.raises(UnavailableError, match="its webhook answered HTTP 503"):
            await run_task(WEB, task)
    assert bodies == [{"task": "restart", "parameters": {"service": "web"}}] * 2


@pytest.mark.parametrize(
    "fields", [{}, {"command": ["x", "{free}"]}, {"command": ["x"], "choices": {"a": ["b"]}}]
)
def test_a_task_must_be_fixed(fields):
    with pytest.raises(ValidationError):
        TaskOptions(description="x", **fields)
