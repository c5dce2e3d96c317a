"""Rows as a CSV file that a spreadsheet opens as it is, and runs nothing of."""

import csv
import json
import re
from decimal import Decimal
from io import StringIO

from adapters.values import as_json
from agent.answer import Result

# Where a spreadsheet splits lines at semicolons, a cell also starts after one, and after a line break.
_FORMULA = re.compile(r'(^|[;\r\n\t])(?=[\s"]*[=+\-@＝＋－＠])')


def as_csv(result: Result) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    text = StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in (result.columns, *result.rows))
    return text.getvalue().encode("utf-8-sig", "replace")


def _cell(value: object) -> object:
    plain = as_json(value)
    if plain is None or (isinstance(value, int | float | Decimal) and Decimal(value).is_finite()):
        return plain
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
    return _FORMULA.sub(r"\1'", text.replace("\0", "\ufffd"))
