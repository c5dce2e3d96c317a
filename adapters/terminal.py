"""Replies in the terminal: a spinner, tables and a progress bar."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from adapters.messages import Reply, Send, Stage, Style
from adapters.presenter import next_steps
from adapters.tables import clip
from adapters.values import as_cell, is_number, printable
from agent.answer import Result

MAX_CELL_CHARS = 300
MIN_TEXT_WIDTH = 12
GAP = 3
_STYLES = {Style.TITLE: "bold", Style.NOTE: "dim", Style.SPARKLINE: "cyan"}


class Terminal:
    """All that it prints is plain text: neither Rich markup nor an escape sequence takes effect."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()

    def say(self, text: str, style: str = "") -> None:
        if text:
            self._console.print(Text(printable(text), style), soft_wrap=True)

    def show(self, reply: Reply) -> None:
        for part in reply.page:
            self.say(part.text, _STYLES.get(part.style, ""))
        self.say(reply.text, "bold" if reply.stage is Stage.ANSWER and reply.note else "")
        if reply.table:
            self._show_table(reply.table)
        self.say(reply.code, "cyan")
        self.say(reply.note, "dim")
        self.say(next_steps(reply, prefix="", buttons=False))

    @contextmanager
    def waiting(self) -> Iterator[Send]:
        """Spin while one question is answered; yield where its replies go."""
        with self._console.status("") as spinner:

            async def send(reply: Reply) -> None:
                if reply.stage is Stage.PROGRESS:
                    spinner.update(Text(printable(reply.text), "dim"))
                else:
                    spinner.update("")
                    self.show(reply)

            yield send

    async def show_download(self, name: str, steps: AsyncIterator[tuple[int, int]]) -> None:
        columns = TextColumn(name, markup=False), BarColumn(), DownloadColumn(), TimeRemainingColumn()
        with Progress(*columns, console=self._console) as bar:
            task = bar.add_task(name, total=None)
            async for completed, total in steps:
                bar.update(task, completed=completed, total=total)

    def _show_table(self, result: Result) -> None:
        names = [as_cell(name) for name in result.columns]
        rows = [[clip(as_cell(value), MAX_CELL_CHARS) for value in row] for row in result.rows]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        needed = 0
        for index, name in enumerate(names):
            numeric = any(is_number(row[index]) for row in result.rows)
            table.add_column(
                Text(name), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
            )
            width = max(len(row[index]) for row in (names, *rows))
            needed += (width if numeric else min(width, MIN_TEXT_WIDTH)) + GAP
        if needed > self._console.width:
            self._show_records(names, rows)
            return
        for row in rows:
            table.add_row(*map(Text, row))
        self._console.print(table)

    def _show_records(self, names: list[str], rows: list[list[str]]) -> None:
        """A line for each column, where Rich would squeeze some of them to nothing."""
        width = max(map(len, names))
        for row in rows:
            self.say("".join(f"{name:{width}}  {cell}\n" for name, cell in zip(names, row, strict=True)))
