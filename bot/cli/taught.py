"""The bodies of `rowcall taught list`, `export` and `import`."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from adapters.messages import Reply
from adapters.terminal import Terminal
from agent.agent import Agent
from agent.errors import RowcallError
from bot.commands.lessons import describe
from bot.settings.model import Settings
from bot.store.owner import Use
from bot.teaching.file import as_toml, read_lessons
from bot.teaching.notebook import Notebook
from bot.wiring import open_notebook, open_services, open_store


async def list_lessons(settings: Settings) -> None:
    async with _taught(settings, "look") as (notebook, agent):
        lessons = await notebook.lessons()
        for lesson in lessons:
            Terminal().show(Reply(page=tuple(await describe(lesson, agent))))
    if not lessons:
        Terminal().say("Nothing has been taught: see docs/teaching.md.")


async def export_lessons(settings: Settings, file: Path | None) -> None:
    async with open_store(settings, "look") as store:
        toml = as_toml(await (await open_notebook(settings, store)).glossary()).encode()
    try:
        file.write_bytes(toml) if file else sys.stdout.buffer.write(toml)  # noqa: ASYNC240
    except OSError as error:
        raise RowcallError(f"Can't write {file or 'the output'}: {error.strerror}.") from None


async def import_lessons(settings: Settings, file: Path) -> None:
    async with _taught(settings, "write") as (notebook, agent):
        lessons = await read_lessons(file, agent)
        await notebook.approve_all(lessons, agent)
    questions = sum(lesson.kind == "examples" for lesson in lessons)
    Terminal().say(f"Imported. Questions: {questions}; terms: {len(lessons) - questions}.")


@asynccontextmanager
async def _taught(settings: Settings, use: Use) -> AsyncIterator[tuple[Notebook, Agent]]:
    async with open_store(settings, use) as store:
        notebook = await open_notebook(settings, store)
        async with open_services(settings, use_models=False, taught=notebook) as services:
            yield notebook, services.agent
