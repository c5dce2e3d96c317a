import asyncio

from adapters.messages import Incoming, Reply, Stage
from bot.server.closing import Closing


async def test_only_those_left_without_an_answer_get_an_apology():
    sent = []
    never = asyncio.Event()

    async def handler(incoming, send):
        await send(Reply(incoming.text, stage=Stage[incoming.text]))
        await never.wait()

    async def send(reply):
        sent.append(reply.text)

    closing = Closing(handler)
    turns = [
        asyncio.create_task(closing.handle(Incoming("", "", "", text), send))
        for text in ("PROGRESS", "ANSWER")
    ]
    await asyncio.sleep(0)
    closing.begin(grace_s=0)
    await asyncio.gather(*turns)
    assert sent == ["PROGRESS", "ANSWER", "I was stopped before I could answer: please ask again shortly."]
