"""Lines piped to the program."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator


async def piped_lines() -> AsyncIterator[bytes]:
    """Each line as soon as it is written. Blank ones are skipped."""
    # A thread that waits on a pipe can't be interrupted, so Ctrl-C has to end the process outright.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        if line.strip():
            yield line
