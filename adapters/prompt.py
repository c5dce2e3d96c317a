"""What the user types in a terminal chat."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from pathlib import Path
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.history import FileHistory

from adapters.stdin import piped_lines
from agent.errors import RowcallError

LEAVING = ("exit", "quit", "/exit", "/quit", "\\q")


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


async def typed_lines(history: Path) -> AsyncIterator[str]:
    """With editing and history at a keyboard. Ends at Ctrl-D, `exit`, or the end of piped input."""
    async for line in _keyboard(history) if is_interactive() else _pipe():
        if line.strip().lower() in LEAVING:
            return
        if line.strip():
            yield line


async def confirm(question: str) -> bool:
    try:
        typed: str = await PromptSession[str]().prompt_async(f"{question} [y/N] ")
    except (KeyboardInterrupt, EOFError):
        return False
    return typed.strip().lower() in ("y", "yes")


async def unless_interrupted(work: Coroutine[Any, Any, None]) -> bool:
    """Let Ctrl-C cancel this work, and not the program. True if it ran to its end."""
    task = asyncio.create_task(work)
    loop = asyncio.get_running_loop()
    previous = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(task.cancel))
    try:
        await asyncio.wait([task])
    finally:
        signal.signal(signal.SIGINT, previous)
    if task.cancelled():
        return False
    task.result()
    return True


async def _keyboard(history: Path) -> AsyncIterator[str]:
    try:
        history.parent.mkdir(parents=True, exist_ok=True)
        history.touch(mode=0o600)  # noqa: ASYNC240
    except OSError as error:
        raise RowcallError(
            f"Can't write {history}: {error.strerror}. Set data_dir to another folder."
        ) from None
    session = PromptSession[str](
        "> ",
        history=FileHistory(history),
        auto_suggest=AutoSuggestFromHistory(),
        placeholder=[("ansibrightblack", "a question, help, or Ctrl-D to leave")],
    )
    while True:
        try:
            yield await session.prompt_async()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


async def _pipe() -> AsyncIterator[str]:
    async for raw in piped_lines():
        line = raw.decode("utf-8-sig", "replace").strip()
        print(f"> {line}", flush=True)  # so that the output reads as a transcript
        yield line
