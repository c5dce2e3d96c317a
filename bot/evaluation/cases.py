"""A file of questions with their right queries: JSON lines, or a spreadsheet's CSV."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from agent.errors import RowcallError

MAX_FILE_BYTES = 20_000_000


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    line: int
    question: str = Field(min_length=1)
    gold: tuple[str, ...]  # any one is right; with none, no rows should be given
    category: str = "other"
    db: str | None = None
    conversation: str | None = None
    prefix: bool = False  # the answer may go on after the gold's rows, which must be in order

    @field_validator("gold", mode="before")
    @classmethod
    def _one_or_several(cls, gold: object) -> object:
        return [gold] * bool(gold.strip()) if isinstance(gold, str) else gold


def read_cases(file: Path) -> list[Case]:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise RowcallError(f"{file} is over {MAX_FILE_BYTES // 1_000_000} MB: split it.")
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RowcallError(f"Can't read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise RowcallError(f"{file} is not UTF-8: save it as UTF-8.") from error
    records = _csv_records(text, file) if file.suffix.lower() == ".csv" else _json_records(text, file)
    cases = [_case(record, line, file) for line, record in records]
    if not any(case.gold for case in cases):
        raise RowcallError(f"{file} has no question with a gold query.")
    return cases


def _json_records(text: str, file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            record = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            record = line
        if isinstance(record, dict):
            yield number, record
        elif line.strip():
            raise RowcallError(
                f'{file}, line {number}: write one object a line, like {{"question": …, "gold": …}}.'
            )


def _csv_records(text: str, file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    try:
        filled = (row for row in rows if any(map(str.strip, row)))
        names = [name.strip().lower() for name in next(filled, [])]
        if not {"question", "gold"} <= set(names):
            raise RowcallError(f"{file} must begin with a row of headings that has question and gold.")
        for row in filled:
            if any(map(str.strip, row[len(names) :])):
                raise RowcallError(
                    f"{file}, line {rows.line_num}: more cells than headings; quote the query."
                )
            yield (
                rows.line_num,
                {"gold": ""} | {n: cell for n, cell in zip(names, row, strict=False) if cell.strip()},
            )
    except csv.Error as error:
        raise RowcallError(f"{file}, line {rows.line_num}: {error}.") from error


def _case(record: dict[str, Any], line: int, file: Path) -> Case:
    try:
        return Case.model_validate(record | {"line": line})
    except ValidationError as error:
        mistake = error.errors()[0]
        raise RowcallError(f"{file}, line {line}: {mistake['loc'][0]}: {mistake['msg'].lower()}.") from error
