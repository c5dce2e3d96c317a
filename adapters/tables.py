"""Rows as aligned text, cut to fit."""

from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from adapters.values import as_cell, is_number
from agent.answer import Result

MAX_ROWS = 30
LINE_WIDTH = 40  # about what a phone shows; text columns shrink towards it
WIDEST_TABLE = 56  # past this, a phone would wrap each line into a tangle
MAX_RECORDS = 10
MAX_FIELDS = 12
MIN_TEXT_WIDTH = 20
MAX_CELL_CHARS = 64
MAX_LISTED_COLUMNS = 6
LIST_ROOM = 2000
GAP = "  "


@dataclass
class _Column:
    cells: list[str]  # the heading first
    numeric: bool
    width: int

    def cell(self, row: int) -> str:
        text = self.cells[row]
        if cell_len(text) > self.width:
            return set_cell_size(text, self.width - 1) + "…"
        padding = " " * (self.width - cell_len(text))
        return padding + text if self.numeric else text + padding


def units(text: str) -> int:
    """Length in UTF-16 units, the strictest way that a platform counts."""
    return len(text.encode("utf-16-le")) // 2


def clip(text: str, room: int) -> str:
    if units(text) <= room:
        return text
    return text.encode("utf-16-le")[: 2 * (room - 1)].decode("utf-16-le", "ignore") + "…"


def draw_table(result: Result, room: int, line_width: int = LINE_WIDTH) -> tuple[str, str]:
    """The table within `room` units, and a sentence on what was left out, if anything was."""
    columns = [_column(result, index) for index in range(len(result.columns))]
    _shrink(columns, line_width)
    height = min(len(result.rows), MAX_ROWS)
    # Columns give way until a few rows fit; after that, rows do.
    while len(columns) > 1 and units(_draw(columns, min(height, 5))) > room:
        columns = columns[: min(len(columns) - 1, room // 20)]
    while height > 1 and units(_draw(columns, height)) > room:
        height -= 1
    return _draw(columns, height), _left_out(result, height, len(columns))


def draw_for_phone(result: Result, room: int) -> tuple[str, str]:
    """A table if its lines are short enough, or else each row as a record, with a line for each column."""
    table, cut = draw_table(result, room)
    if max(map(cell_len, table.split("\n"))) <= WIDEST_TABLE:
        return table, cut
    names = [clip(as_cell(name), MIN_TEXT_WIDTH) for name in result.columns[:MAX_FIELDS]]
    width = max(map(cell_len, names))
    records = [
        [
            f"{set_cell_size(name, width)}{GAP}{clip(as_cell(value), MAX_CELL_CHARS)}".rstrip()
            for name, value in zip(names, row, strict=False)
        ]
        for row in result.rows[:MAX_RECORDS]
    ]
    while units(text := "\n\n".join(map("\n".join, records))) > room:
        records = records[:-1] or [records[0][:-1]]
    return text, _left_out(result, len(records), len(records[0]))


def list_rows(result: Result) -> tuple[str, str]:
    """The same for a font in which columns would not line up."""
    height, width = min(len(result.rows), MAX_ROWS), min(len(result.columns), MAX_LISTED_COLUMNS)
    lines = [
        " · ".join(clip(as_cell(value), MAX_CELL_CHARS) for value in row[:width])
        for row in (result.columns, *result.rows[:height])
    ]
    while height > 1 and units("\n• ".join(lines[: height + 1])) > LIST_ROOM:
        height -= 1
    return "\n• ".join(lines[: height + 1]), _left_out(result, height, width)


def _column(result: Result, index: int) -> _Column:
    values = [row[index] for row in result.rows[:MAX_ROWS]]
    cells = [clip(as_cell(value), MAX_CELL_CHARS) for value in (result.columns[index], *values)]
    return _Column(cells, any(map(is_number, values)), max(1, *map(cell_len, cells)))


def _shrink(columns: list[_Column], line_width: int) -> None:
    """Narrow the widest text, never a number."""
    excess = sum(column.width + len(GAP) for column in columns) - len(GAP) - line_width
    for width in range(MAX_CELL_CHARS - 1, MIN_TEXT_WIDTH - 1, -1):
        for column in columns:
            if excess > 0 and column.width > width and not column.numeric:
                excess -= column.width - width
                column.width = width


def _draw(columns: list[_Column], height: int) -> str:
    lines = [GAP.join(column.cell(row) for column in columns).rstrip() for row in range(height + 1)]
    lines.insert(1, GAP.join("-" * column.width for column in columns))
    return "\n".join(lines)


def _left_out(result: Result, rows: int, columns: int) -> str:
    shown = []
    if rows < len(result.rows):
        shown.append(f"{rows} of {len(result.rows)}{'+' if result.truncated else ''} rows")
    if columns < len(result.columns):
        shown.append(f"{columns} of {len(result.columns)} columns")
    return f"Showing the first {' and '.join(shown)}." if shown else ""
