"""Whether the figures in a model's prose are backed by the rows."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from agent.answer import Result
from agent.read.words import fold, tokenize

_DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_WORKED_OUT = re.compile(
    r"\b(?:twice|double|tripl|half|third|quarter of|dozen|thousand|million|billion|\w+fold)", re.I
)
_LINK = re.compile(r"://|www\.|\w\.(?:com|net|org|io)\b")
_CLAUSE = re.compile(r"[.;]\s|,\s(?:while|followed|whereas|and|but)\b|\s(?:while|followed by|whereas)\s")
_TOP = re.compile(r"\b(?:most|highest|top|leads?|largest|biggest|peak\w*)\b", re.I)
_BOTTOM = re.compile(r"\b(?:least|fewest|lowest|smallest)\b", re.I)


def is_supported(prose: str, result: Result, question: str = "") -> bool:
    """With an empty result, as for small talk, no figure passes."""
    if _WORKED_OUT.search(prose) or _LINK.search(prose):
        return False
    general = _figures(question) + [Decimal(len(result.rows))] * (bool(result.rows) and not result.truncated)
    for clause in _CLAUSE.split(prose):
        # A figure beside a row's name must come from that row.
        named = rows_named(clause, result)
        held = general + _held(named or result.rows)
        if not all(any(_rounds_to(value, figure) for value in held) for figure in _figures(clause)):
            return False
        if len(named) == 1 and not _claims_hold(clause, named[0], result):
            return False
    return True


def rows_named(clause: str, result: Result) -> list[tuple[object, ...]]:
    return [row for row in result.rows if any(_names(cell, clause) for cell in row)]


def _figures(text: str) -> list[Decimal]:
    spelled = [
        t.number for t in tokenize(text) if t.word.isalpha() and t.word != "one" and t.number is not None
    ]
    return [Decimal(digits.replace(",", "")) for digits in _DIGITS.findall(text)] + spelled


def _held(rows: Iterable[Sequence[object]]) -> list[Decimal]:
    return [figure for row in rows for cell in row if cell is not None for figure in _figures(str(cell))]


def _names(cell: object, clause: str) -> bool:
    return (
        isinstance(cell, str)
        and len(cell) > 1
        and bool(re.search(rf"(?<!\w){re.escape(fold(cell))}(?!\w)", fold(clause)))
    )


def _rounds_to(value: Decimal, figure: Decimal) -> bool:
    return abs(value - figure) <= Decimal(1).scaleb(int(figure.as_tuple().exponent)) / 2


def _claims_hold(clause: str, row: Sequence[object], result: Result) -> bool:
    """A row that is called the highest or the lowest must be so, in some column of numbers."""
    columns = [
        (mine, [float(value) for value in values if value is not None])
        for mine, values in zip(row, zip(*result.rows, strict=True), strict=True)
        if isinstance(mine, int | float | Decimal)
        and all(isinstance(v, int | float | Decimal | None) for v in values)
    ]
    for claim, extreme in ((_TOP, max), (_BOTTOM, min)):
        if (
            claim.search(clause)
            and columns
            and not any(float(mine) == extreme(all_) for mine, all_ in columns)
        ):
            return False
    return True
