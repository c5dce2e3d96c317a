"""What a message means on any platform: a command, a numbered choice, or a question."""

import logging
import re
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import BaseModel

from adapters.messages import Incoming, Offer, Reply, Send
from adapters.presenter import present
from agent.agent import Agent
from agent.answer import Answer, Status
from agent.cache.store import Cache
from agent.errors import RowcallError
from agent.plan.plan import Plan
from agent.question import Question, Rights
from bot.digest_syntax import read_command

if TYPE_CHECKING:
    from bot.digest_commands import DigestCommands

log = logging.getLogger(__name__)

MEMORY_S = 24 * 3600
MAX_SUGGESTIONS = 5
OFFERS = (
    Offer("sql", "see the last answer's query"),
    Offer("fresh", "ask it again, for fresh data"),
    Offer("forget", "drop its remembered query, if it was wrong"),
    Offer("digest", "see how to set up digests and alerts"),
)


class Memory(BaseModel, frozen=True):
    """What a command or a number refers to."""

    question: str = ""
    sql: str | None = None
    plan: Plan | None = None
    withheld: bool = False
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Commands:
    agent: Agent
    cache: Cache
    digests: "DigestCommands | None" = None

    async def respond(self, incoming: Incoming, rights: Rights, send: Send) -> None:
        """Always replies, whatever fails."""
        try:
            if not (command := read_command(incoming.text)):
                await _Turn(self.agent, self.cache, incoming, rights, send).take()
            elif self.digests:
                await self.digests.respond(command, incoming, rights, send)
            else:
                await send(
                    Reply("Digests are made in the settings file, Slack or Telegram: see `rowcall digest`.")
                )
        except RowcallError as error:
            await send(Reply(str(error)))
        except Exception:
            log.exception("Could not handle a message from %s.", incoming.platform)
            await send(Reply("Something went wrong on my side; my owner will find the cause in the log."))


class _Turn:
    def __init__(self, agent: Agent, cache: Cache, incoming: Incoming, rights: Rights, send: Send) -> None:
        self._agent = agent
        self._cache = cache
        self._text = incoming.text.strip()
        self._rights = rights
        self._send = send
        self._user = f"{incoming.platform}:{incoming.user}"
        # One for each person, so that nobody's "and last week?" follows a colleague's question.
        self._conversation = f"{self._user}:{incoming.chat}"
        self._key = f"commands:{self._conversation}"

    async def take(self) -> None:
        # A command is the whole message: "fresh signups today" is a question.
        word = self._text.lower().rstrip(".!? ")
        match word.removeprefix("/"):
            case "" | "help" | "start":
                await self._help()
            case "sql":
                await self._show_sql()
            case "fresh":
                await self._ask_again()
            case "forget":
                await self._forget()
            case "guess":
                await self._run_guess()
            case number if re.fullmatch(r"\d{1,2}", number):
                await self._pick(int(number))
            case _ if re.fullmatch(r"/\w+", word):
                await self._send(Reply("I don't know that command.", offers=(Offer("help", "see mine"),)))
            case _:
                await self._ask(self._text)

    async def _ask(self, text: str, *, fresh: bool = False) -> None:
        question = Question(text, self._rights, self._user, self._conversation, fresh)
        async with aclosing(self._agent.ask(question)) as events:
            async for event in events:
                if isinstance(event, Answer) and event.status is not Status.CHAT:
                    await self._remember(_memory_of(text, event, await self._recall()))
                await self._send(present(event))

    async def _help(self) -> None:
        choices = tuple(await self._agent.suggest(self._rights))[:MAX_SUGGESTIONS]
        await self._remember((await self._recall()).model_copy(update={"choices": choices}))
        text = "Ask me a question about your data" + (", such as:" if choices else ".")
        await self._send(Reply(text, choices=choices, offers=OFFERS))

    async def _pick(self, number: int) -> None:
        choices = (await self._recall()).choices
        if not choices:
            await self._ask(self._text)
        elif 1 <= number <= len(choices):
            await self._ask(choices[number - 1])
        else:
            await self._send(Reply(f"There is no choice {number}.", choices=choices))

    async def _show_sql(self) -> None:
        sql = (await self._recall()).sql
        await self._send(
            Reply(code=sql) if sql else Reply("There is no query to show: ask a question first.")
        )

    async def _ask_again(self) -> None:
        question = (await self._recall()).question
        if question:
            await self._ask(question, fresh=True)
        else:
            await self._send(Reply("There is nothing to refresh: ask a question first."))

    async def _forget(self) -> None:
        memory = await self._recall()
        if memory.plan is None:
            await self._send(Reply("There is no query to forget: ask a question first."))
            return
        await self._agent.forget(memory.plan, self._rights)
        await self._remember(Memory(question=memory.question, choices=memory.choices))
        await self._send(Reply("Forgotten. The next time that is asked, I'll work it out anew."))

    async def _run_guess(self) -> None:
        memory = await self._recall()
        if memory.plan is None or not memory.withheld:
            await self._send(Reply("I'm not holding back any guess: ask a question first."))
            return
        answer = await self._agent.run(memory.plan, self._rights)
        reply = present(answer)
        if answer.status is Status.ANSWERED:
            reply = replace(reply, text=f"My best guess, which may be wrong:\n{reply.text}".strip())
        await self._send(reply)

    async def _recall(self) -> Memory:
        return Memory.model_validate_json(await self._cache.get(self._key) or "{}")

    async def _remember(self, memory: Memory) -> None:
        await self._cache.set(self._key, memory.model_dump_json(), MEMORY_S)


def _memory_of(text: str, answer: Answer, earlier: Memory) -> Memory:
    return Memory(
        # The standalone form, since "and last week?" would mean something else the second time.
        question=answer.plan.request if answer.plan and answer.plan.request else text,
        sql=answer.sql,
        plan=answer.plan,
        withheld=answer.status is Status.UNSURE,
        # A list stays in force until the next, so that its choices can be tried in turn.
        choices=answer.choices if answer.status is Status.CLARIFY else earlier.choices,
    )
