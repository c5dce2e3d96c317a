"""The bodies of `rowcall chat` and `rowcall demo`."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from adapters.messages import Incoming, Reply
from adapters.prompt import confirm, is_interactive, typed_lines, unless_interrupted
from adapters.terminal import Terminal
from agent.errors import RowcallError
from agent.models.client import Models
from agent.question import Rights
from agent.read.glossary import Glossary
from bot.commands.dispatch import Commands
from bot.commands.turn import Turn
from bot.demo.database import DESCRIPTION, build_demo
from bot.demo.digest import demo_digest
from bot.settings.model import Settings
from bot.wiring import make_reporter, open_services

_FIRST_HINT = "Send sql to see the query, refresh for fresh data, or wrong to correct it."


async def run_demo(settings: Settings, *, use_models: bool) -> None:
    with TemporaryDirectory(prefix="rowcall-") as folder:
        file = Path(folder, "blog.sqlite")
        build_demo(file)
        Terminal().say(f"{DESCRIPTION}. All of it is made up.", "bold")
        demo = settings.on_database(str(file), DESCRIPTION).model_copy(
            update={"glossary": Glossary(), "store_url": None}
        )
        async with open_services(demo, use_models=False) as services:
            print()
            for page in await demo_digest(make_reporter(demo, services), demo.timezone):
                Terminal().show(Reply(page=page))
            print()
        await run_chat(demo, use_models=use_models)


async def run_chat(settings: Settings, *, use_models: bool) -> None:
    terminal = Terminal()
    chat = uuid4().hex
    hint = _FIRST_HINT

    async def say(text: str) -> None:
        nonlocal hint
        with terminal.waiting() as send:
            incoming = Incoming("terminal", chat, user="owner", text=text)
            turn = Turn(incoming, chat, Rights(), False, send)
            finished = await unless_interrupted(commands.respond(turn))
        if not finished:
            terminal.say("Cancelled.", "dim")
        elif hint and turn.sql:
            terminal.say(hint, "dim")
            hint = ""
        print()

    async with open_services(settings, use_models=use_models) as services:
        commands = Commands(services.agent, services.cache)
        problems = await services.source_problems()
        if len(problems) == len(services.sources):
            raise RowcallError("\n".join(problems))
        terminal.say("\n".join(problems), "yellow")
        if use_models:
            await _check_models(services.models, terminal)
        warming = asyncio.create_task(services.models.warm()) if use_models else None
        try:
            await say("help")
            async for line in typed_lines(settings.data_dir / "history"):
                await say(line)
        finally:
            if warming:
                warming.cancel()


async def _check_models(models: Models, terminal: Terminal) -> None:
    """Say in one line what is missing, and offer to download a model."""
    problem = await models.problem()
    if not problem:
        return
    terminal.say(f"{problem} Simple questions need no model.", "yellow")
    for name in await models.missing() if is_interactive() else ():
        try:
            if await confirm(f"Download {name} now? It may be several GB."):
                await unless_interrupted(terminal.show_download(name, models.pull(name)))
        except RowcallError as error:
            terminal.say(str(error), "yellow")
