"""One line for each thing that was tested, printed as it comes."""

from collections.abc import Awaitable, Iterator
from contextlib import contextmanager

from adapters.values import printable
from agent.errors import RowcallError


class Checklist:
    def __init__(self) -> None:
        self.failures = 0

    def ok(self, subject: str, text: str) -> None:
        _line("ok", f"{subject}: {text}")

    def detail(self, text: str) -> None:
        _line("", text)

    def warn(self, subject: str, text: str) -> None:
        _line("warn", f"{subject}: {text}")

    def fail(self, subject: str, text: str) -> None:
        self.failures += 1
        _line("FAIL", f"{subject}: {text}")

    @contextmanager
    def trying(self, subject: str) -> Iterator[None]:
        """A failure ends this block, and not the list."""
        try:
            yield
        except RowcallError as error:
            self.fail(subject, str(error))

    async def check(self, subject: str, test: Awaitable[str]) -> None:
        with self.trying(subject):
            self.ok(subject, await test)


def _line(mark: str, text: str) -> None:
    print(f"{mark:6}{printable(text)}", flush=True)
