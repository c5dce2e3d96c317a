"""Takes a client's question through the same door as a chat's."""

import json
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from hashlib import sha256
from uuid import uuid4

from fastapi import HTTPException

from adapters.http.answers import AskRequest
from adapters.messages import Incoming, Reply, Send, Stage
from adapters.presenter import present
from agent.agent import Agent
from agent.answer import Answer, Event, Status
from agent.cache.store import Cache
from agent.question import Question
from bot.commands.cards import KEPT_S
from bot.commands.turn import Turn
from bot.server.closing import Closing
from bot.server.door import MINUTE_S, Door, Respond

_CHORE = "### Task:"  # how Open WebUI begins its own requests for a title, tags and suggestions


@dataclass(frozen=True)
class Desk:
    door: Door
    closing: Closing
    agent: Agent
    cache: Cache

    async def ask(
        self, incoming: Incoming, body: AskRequest, with_summary: bool, emit: Callable[[Event], None]
    ) -> None:
        """A question alone, with no commands, as `rowcall ask` takes it."""

        async def respond(turn: Turn) -> None:
            conversation = body.conversation and _digest(turn.asker, repr(turn.rights), body.conversation)
            question = Question(turn.incoming.text, turn.rights, turn.asker, conversation, body.fresh)
            async with aclosing(self.agent.ask(question)) as events:
                async for event in events:
                    emit(event)
                    if isinstance(event, Answer):
                        turn.note(event)
                    await turn.send(present(event))
                    if isinstance(event, Answer) and not with_summary:
                        return

        async def send(reply: Reply) -> None:
            if reply.stage is Stage.NOTICE:  # not the agent's, so not emitted yet
                emit(Answer(Status.ERROR, reply.text))

        await self._enter(incoming, send, respond)

    async def converse(self, incoming: Incoming, earlier: list[str], emit: Callable[[Reply], None]) -> None:
        """A page has no id for a chat, and lets any message be edited. So each message is a thread of its
        own, which replies to the last answer that was given to the messages before it."""
        if incoming.text.startswith(_CHORE):
            return emit(Reply("{}"))
        before, after = (
            f"http:{_digest(incoming.user, *said)}" for said in (earlier, [*earlier, incoming.text])
        )
        last_answer = await self.cache.get(before) or ""
        await self.cache.set(after, last_answer, KEPT_S)

        async def send(reply: Reply) -> str:
            emit(reply)
            message = uuid4().hex
            if reply.card:
                await self.cache.set(after, message, KEPT_S)
            return message

        incoming = replace(incoming, thread=uuid4().hex, replying_to=last_answer)
        return await self._enter(incoming, send, self.door.commands.respond)

    async def _enter(self, incoming: Incoming, send: Send, respond: Respond) -> None:
        async def handle(incoming: Incoming, send: Send) -> None:
            if await self.door.enter(incoming, send, respond) == "limited":
                raise HTTPException(429, self.door.over_the_rate, {"Retry-After": str(MINUTE_S)})

        await self.closing.run(handle, incoming, send)


def _digest(*texts: str) -> str:
    return sha256(json.dumps(texts).encode()).hexdigest()
