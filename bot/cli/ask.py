"""The bodies of `rowcall ask` and `rowcall sql`. Each returns its exit code."""

import sys
from collections.abc import AsyncIterator
from dataclasses import replace
from uuid import uuid4

from adapters.json_answer import json_line
from agent.answer import Answer, Event, Status
from agent.question import Question
from bot.cli.batch import Request, run_batch
from bot.settings.model import Settings
from bot.wiring import open_services

EXIT_CODES = {
    Status.ANSWERED: 0,
    Status.CHAT: 0,
    Status.ERROR: 1,
    Status.UNSURE: 3,  # 2 is a wrong command line
    Status.CLARIFY: 3,
    Status.DECLINED: 3,
    Status.REFUSED: 4,
}
FAILURES = (Status.ERROR, Status.REFUSED)  # these go to standard error


async def ask(settings: Settings, text: str | None, *, as_json: bool, use_models: bool, fresh: bool) -> int:
    """With no text, answer a batch."""
    run_id = uuid4().hex  # keeps this batch's conversations apart from an earlier one's, in Redis

    async def answer(request: Request) -> Answer:
        conversation = request.conversation and f"batch:{run_id}:{request.conversation}"
        question = Question(request.question or "", conversation=conversation, fresh=fresh)
        return await services.agent.answer(question)

    async with open_services(settings, use_models=use_models) as services:
        if text is None:
            await run_batch(answer, needs="question")
            return 0
        if as_json:
            return _print_json(await services.agent.answer(Question(text, fresh=fresh)))
        return await _show(services.agent.ask(Question(text, fresh=fresh)))


async def run_sql(
    settings: Settings, sql: str | None, *, as_json: bool, question: str | None, source: str | None
) -> int:
    """With no query, answer a batch."""

    async def answer(request: Request) -> Answer:
        checked_against = request.question or question
        return await services.agent.run_sql(request.sql or "", question=checked_against, source=source)

    async def events() -> AsyncIterator[Event]:
        yield await services.agent.run_sql(sql or "", question=question, source=source)

    async with open_services(settings, use_models=False) as services:
        if sql is None:
            await run_batch(answer, needs="sql")
            return 0
        if as_json:
            return _print_json(await services.agent.run_sql(sql, question=question, source=source))
        return await _show(events())


def _print_json(answer: Answer) -> int:
    print(json_line(answer))
    return EXIT_CODES[answer.status]


async def _show(events: AsyncIterator[Event]) -> int:
    from adapters.presenter import present
    from adapters.terminal import Terminal
    from adapters.values import printable

    with Terminal().waiting() as send:
        async for event in events:
            reply = present(event)
            if isinstance(event, Answer):
                answer = event
                if answer.status in FAILURES:
                    continue
                # There is no next turn in which to run a guess or pick a choice, so they are spelt out.
                text = "\n  ".join([answer.text, *answer.choices])
                guess = answer.sql if answer.status is Status.UNSURE else None
                reply = replace(reply, text=text, code=guess or "", choices=(), offers=())
            await send(reply)
    if answer.status in FAILURES:
        print(printable(answer.text), file=sys.stderr)
    return EXIT_CODES[answer.status]
