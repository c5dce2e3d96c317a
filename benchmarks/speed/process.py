"""The real `rowcall`, kept apart from the settings, store and models of whoever runs the benchmark."""

import asyncio
import os
import re
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bot.program import ROWCALL
from tests.fakes.ollama import FakeOllama

# Installed code is compiled once, so the benchmark keeps bytecode too.
_BYTECODE = TemporaryDirectory(prefix="rowcall-bytecode-")


@dataclass
class Running:
    process: asyncio.subprocess.Process
    ollama: FakeOllama
    log: Path

    def megabytes(self, field: str = "VmRSS") -> float:
        """Resident now, or with VmHWM at its peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    async def tell(self, line: str) -> bytes:
        """One request of a batch, and its response."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{line}\n".encode())
        response = await self.process.stdout.readline()
        assert response, self.log.read_text()
        return response


@asynccontextmanager
async def rowcall(url: str, *arguments: str, settings: str = "", **variables: str) -> AsyncIterator[Running]:
    with TemporaryDirectory(prefix="rowcall-speed-") as folder, FakeOllama() as ollama:
        Path(folder, "rowcall.toml").write_text(f'[sources.app]\nurl = "{url}"\n{settings}')  # noqa: ASYNC240
        variables |= {
            "HOME": folder,
            "TZ": "UTC",
            "OLLAMA_HOST": ollama.url,
            "ROWCALL_DATA_DIR": f"{folder}/data",
            "PYTHONPYCACHEPREFIX": _BYTECODE.name,
        }
        log = Path(folder, "log")
        with log.open("wb") as errors:  # noqa: ASYNC230
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            process = await asyncio.create_subprocess_exec(
                ROWCALL, *arguments, cwd=folder, env=variables, limit=2**24, **pipes
            )
        try:
            yield Running(process, ollama, log)
        except Exception as error:
            lines = log.read_text().splitlines()  # noqa: ASYNC240
            error.add_note("\n".join([line for line in lines if '"level": "info"' not in line][-20:]))
            raise
        finally:
            if process.returncode is None:
                process.terminate()
            await process.wait()
