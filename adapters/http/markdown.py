"""A reply as Markdown, in which no stored value can become a picture, a tag or a formula."""

import re
from base64 import b64encode

from adapters.messages import File, Reply, Style
from adapters.presenter import next_steps
from adapters.values import as_cell, is_number, printable
from agent.answer import Result

# Brackets become entities, since chat pages read a backslash before one as the start of a formula.
_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in "\\`*_<|~$&#"} | {"[": "&#91;", "]": "&#93;"})


def as_markdown(reply: Reply) -> str:
    if reply.file:
        return _file(reply.file)
    blocks = [
        *(_code(part.text) if part.style is Style.CODE else _text(part.text) for part in reply.page),
        _text(reply.asked),
        _text(reply.text),
        _table(reply.table) if reply.table else "",
        _code(reply.code),
        f"*{_text(reply.note)}*" if reply.note.strip() else "",
        _text(next_steps(reply, "", buttons=False)).replace("\nSend ", "\n\nSend "),
    ]
    return "\n\n".join(filter(None, blocks))


def _text(text: str) -> str:
    return printable(text).strip().translate(_ESCAPES).replace("\n", "  \n")


def _code(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return code and f"{fence}\n{printable(code).rstrip()}\n{fence}"


def _table(result: Result) -> str:
    rule = ["--:" if any(map(is_number, column)) else "---" for column in zip(*result.rows, strict=True)]
    heading, *rows = ([_text(as_cell(value)) for value in row] for row in (result.columns, *result.rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, rule, *rows))


def _file(file: File) -> str:
    if file.is_picture:
        return f"![{_text(as_cell(file.title))}](data:image/png;base64,{b64encode(file.content).decode()})"
    return _code(file.content.decode("utf-8-sig", "replace"))
