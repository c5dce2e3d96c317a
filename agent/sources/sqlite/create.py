"""What only the text of a CREATE statement tells: comments, generated columns and a view's query."""

import re
from dataclasses import dataclass, field

from agent.guard.tokens import Token, Type, scan
from agent.sources.schema import fold

_CONSTRAINTS = ("constraint", "primary", "foreign", "unique", "check")


@dataclass
class Created:
    """Names are in lower case."""

    comment: str = ""
    comments: dict[str, str] = field(default_factory=dict)
    generated: dict[str, tuple[str, ...]] = field(default_factory=dict)  # column: the names in its formula
    query: str = ""
    module: str = ""  # of a virtual table
    content: str = ""  # the table that a search index is built on


def read_create(sql: str) -> Created:
    tokens = list(scan(sql, "sqlite"))
    code = [token for token in tokens if token.type != Type.COMMENT]
    if code[1].word == "view":
        start = next(index for index, token in enumerate(code) if token.word == "as")
        return Created(query=sql[code[start].end :])
    if code[1].word == "virtual":
        module = next(code[index + 1] for index, token in enumerate(code) if token.word == "using")
        texts = [fold(token.text) for token in code]
        content = [texts[i + 2] for i in range(len(texts) - 2) if texts[i : i + 2] == ["content", "="]]
        return Created(module=fold(module.text), content="".join(content[:1]))
    return _read_table(sql, tokens)


def _read_table(sql: str, tokens: list[Token]) -> Created:
    """A comment belongs to the column on its line, or else to the next one."""
    created, columns = Created(), list[list[Token]]()
    depth, starts_column, above, previous = 0, False, "", tokens[0]
    for token in tokens:
        if token.type == Type.COMMENT:
            text = " ".join(re.sub(r"^--|^/\*|\*/$", "", token.text).split())
            if depth and "\n" in sql[previous.end : token.start] and starts_column:
                above = f"{above} {text}".strip()
            elif not columns:
                created.comment = text
            elif columns[-1][0].word not in _CONSTRAINTS:
                name = fold(columns[-1][0].text)
                created.comments[name] = f"{created.comments.get(name, '')} {text}".strip()
            continue
        if starts_column:
            columns.append([])
            created.comments[fold(token.text)], above = above, ""
        if columns:
            columns[-1].append(token)
        depth += (token.symbol == "(") - (token.symbol == ")")
        starts_column, previous = depth == 1 and token.symbol in ("(", ","), token
    for first, *rest in columns:
        formula = [i for i, token in enumerate(rest[:-1]) if token.word == "as" and rest[i + 1].symbol == "("]
        if formula:
            created.generated[fold(first.text)] = _names(rest[formula[0] :])
    return created


def _names(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(fold(token.text) for token in tokens if token.type in (Type.WORD, Type.NAME, Type.STRING))
