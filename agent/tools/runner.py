"""Running a task that an admin has confirmed: one attempt, within its time limit."""

import asyncio
import logging
import os
import signal
from contextlib import suppress
from subprocess import DEVNULL, STDOUT
from tempfile import TemporaryFile

from agent.answer import Proposal
from agent.errors import UnavailableError
from agent.tools.options import PLACEHOLDER, TaskOptions

log = logging.getLogger(__name__)

_LOGGED_BYTES = 2000


async def run_task(proposal: Proposal, task: TaskOptions) -> None:
    """Raises unless it succeeded. What it prints goes to the log, since a chat may not be fit to see it."""
    try:
        async with asyncio.timeout(task.timeout_s):
            if task.webhook:
                failure = await _post(task.webhook.get_secret_value(), proposal)
            else:
                failure = await _execute(task.command, proposal)
    except TimeoutError:
        failure = f"it did not finish within {task.timeout_s:g} s, and may be partly done"
    if failure:
        raise UnavailableError(f"The task {proposal} failed: {failure}.")


async def _execute(command: tuple[str, ...], proposal: Proposal) -> str | None:
    values = dict(proposal.values)
    words = [PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in command]
    variables = {name: value for name, value in os.environ.items() if not name.upper().startswith("ROWCALL_")}
    with TemporaryFile() as output:  # a pipe would stay open for as long as any child lives
        try:
            process = await asyncio.create_subprocess_exec(
                *words, stdin=DEVNULL, stdout=output, stderr=STDOUT, env=variables, start_new_session=True
            )
        except OSError as error:
            return f"its command can't be started ({error.strerror})"
        try:
            code = await process.wait()
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
            raise
        output.seek(max(0, output.seek(0, os.SEEK_END) - _LOGGED_BYTES))
        log.info("The task %s ended with %s: %r", proposal, code, output.read().decode(errors="replace"))
    return f"it ended with exit code {code}, and the log has its output" if code else None


async def _post(url: str, proposal: Proposal) -> str | None:
    import httpx

    body = {"task": proposal.task, "parameters": dict(proposal.values)}
    try:
        async with (
            httpx.AsyncClient(trust_env=False, timeout=None) as client,
            client.stream("POST", url, json=body) as response,
        ):
            return None if response.is_success else f"its webhook answered HTTP {response.status_code}"
    except httpx.ConnectError:
        return "its webhook can't be reached"
    except httpx.HTTPError:
        return "its webhook gave no answer, and may have acted"
