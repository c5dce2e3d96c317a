"""The real `rowcall`, in a process of its own."""

import asyncio
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

ROWCALL = Path(sys.executable).with_name("rowcall")


def rowcall(*arguments, stdin=b""):
    done = subprocess.run([ROWCALL, *arguments], input=stdin, capture_output=True, timeout=60, check=False)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Server:
    def __init__(self, process):
        self.process = process
        self.log = ""

    async def logs(self, text):
        """Wait for the log to hold this."""
        while text not in self.log:
            line = await asyncio.wait_for(self.process.stderr.readline(), 30)
            assert line, self.log
            self.log += line.decode()

    async def exit_code(self):
        self.log += (await asyncio.wait_for(self.process.stderr.read(), 30)).decode()
        return await self.process.wait()


@asynccontextmanager
async def serve(*arguments, **variables):
    process = await asyncio.create_subprocess_exec(
        ROWCALL, "serve", *arguments, env=os.environ | variables, stderr=subprocess.PIPE
    )
    try:
        yield Server(process)
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
