"""The whole agent on real Ollama. The model is too small to be right, so any verdict will do."""

import os
from types import SimpleNamespace

import pytest

from agent.answer import Route, Status
from agent.question import Question
from tests.agent.market import MARKET, agent_on

pytestmark = pytest.mark.live


@pytest.mark.parametrize("model", ["smollm2-135m", "smollm2-135m-tools"])
async def test_a_question_reaches_the_sql_model_and_ends_in_a_verdict(postgres, model):
    ollama = SimpleNamespace(url=os.getenv("OLLAMA_HOST", ""))
    async with agent_on(postgres.create(MARKET), ollama=ollama, chat=model, sql=model) as agent:
        written = await agent.answer(Question("how many wooden products are there?"))
        small_talk = await agent.answer(Question("how is your day going"))
    assert written.status in (Status.ANSWERED, Status.UNSURE, Status.DECLINED), written.text
    assert (written.route, written.model_calls > 0) in ((Route.MODEL, True), (None, True))
    assert small_talk.status is not Status.ERROR, small_talk.text
    assert small_talk.model_calls > 0
