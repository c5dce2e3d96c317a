"""The test of the models, and the body of `rowcall pull`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from adapters.terminal import Terminal
from agent.errors import RowcallError
from agent.models.client import Models
from agent.models.messages import ROLES, Message
from agent.models.options import ModelOptions
from bot.setup.checklist import Checklist


async def check_models(options: ModelOptions, checklist: Checklist) -> None:
    """Each is asked for a word, since one that is installed may still not fit in memory."""
    async with _opened(options) as models:
        if problem := await models.problem():
            checklist.fail("models", problem)
            return
        for (_, name), role in {(options.server(r), options.name(r)): r for r in reversed(ROLES)}.items():
            with checklist.trying(f"model {name}"):
                greeting = [Message("user", "Say hello.")]
                await models.complete(role, greeting, user="doctor", max_tokens=4, progress=checklist.detail)
                checklist.ok(f"model {name}", "It answers.")
        if options.vision and not await models.can_see("vision"):
            checklist.fail(f"model {options.vision}", "It can't see: set models.vision to a model that can.")


async def pull(options: ModelOptions) -> None:
    terminal = Terminal()
    async with _opened(options) as models:
        for name in await models.missing():
            terminal.say(f"Downloading {name}.")
            await terminal.show_download(name, models.pull(name))
        if problem := await models.problem():
            raise RowcallError(problem)
    terminal.say("Every model is there.")


@asynccontextmanager
async def _opened(options: ModelOptions) -> AsyncIterator[Models]:
    models = Models(options)
    try:
        yield models
    finally:
        await models.close()
