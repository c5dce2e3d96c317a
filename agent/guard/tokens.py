"""SQL text as tokens, cut exactly where the database would cut it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from agent.sources.catalog import Dialect
from agent.sources.schema import fold


class Type(Enum):
    WORD = auto()  # a keyword or a name, in lower case
    NAME = auto()  # certainly a name
    STRING = auto()
    NUMBER = auto()
    SYMBOL = auto()
    COMMENT = auto()
    BRACKETS = auto()  # with all that is between them
    INVALID = auto()


@dataclass(slots=True)
class Token:
    type: Type
    text: str
    start: int
    end: int
    inner: tuple["Token", ...] = ()

    @property
    def word(self) -> str:
        return self.text if self.type is Type.WORD else ""

    @property
    def symbol(self) -> str:
        return self.text if self.type is Type.SYMBOL else ""

    @property
    def is_name(self) -> bool:
        return self.type is Type.WORD or self.type is Type.NAME

    @property
    def is_parenthesised(self) -> bool:
        return self.type is Type.BRACKETS and self.text == "("


_LETTER = r"A-Za-z_\x80-\U0010ffff"
_WORD = rf"(?P<word>[{_LETTER}][{_LETTER}0-9$]*+)"
# Versions differ on a number that runs into a word, so that is no token at all.
_DECIMAL = r"(?:[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = rf"(?P<number>(?>0[xX][0-9a-fA-F]+|{_DECIMAL})(?![{_LETTER}$]))"
# Two strings with a line break between them are one, and the second keeps the first one's escapes.
_CONTINUATION = r"'(?:[ \t\f]|--[^\n\r]*+)*+[\n\r](?:[ \t\n\r\f]|--[^\n\r]*+)*+'"
_PATTERNS = {
    "postgres": (
        rf"""(?P<space>[ \t\n\r\f]+) | (?P<comment>--[^\n\r]*) | (?P<nested>/\*)
        | (?P<escaped>[eE]'(?:[^'\\]|\\.|''|{_CONTINUATION})*+')
        | (?P<unended>[eE]') | (?:[uU]&|[bBxXnN])?(?P<string>'(?:[^']|'')*+')
        | (?P<dollars>(?P<tag>\$(?:[{_LETTER}][{_LETTER}0-9]*)?\$).*?(?P=tag))
        | [uU]&(?P<unicode>"(?:[^"]|"")++") | (?P<name>"(?:[^"]|"")++") | {_WORD} | {_NUMBER}
        | (?P<operator>(?:(?!--|/\*)[-+*/<>=~!@\#%^&|`?]){{1,64}}) | (?P<symbol>::|[()\[\],;:.])"""
    ),
    "sqlite": (
        rf"""(?P<space>[ \t\n\r\f\ufeff]+) | (?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))
        | [xX]?(?P<string>'(?:[^']|'')*+') | (?P<name>"(?:[^"]|"")*+"|`(?:[^`]|``)*+`|\[[^\]]*+\])
        | {_WORD} | {_NUMBER} | (?P<symbol>[-+*/<>=~!%&|(),;.])"""
    ),
    # A name may start with a digit, and a dot changes how the word beside it is read, so both are kept plain.
    "mysql": (
        rf"""(?P<space>[ \t\n\r\f\v]+)
        | (?P<comment>(?:\#|--(?=[\x00-\x20\x7f]|\Z))[^\n]*|/\*(?:(?!/\*).)*?\*/) | (?P<unended>/\*)
        | (?P<string>'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.|"")*+") | (?P<name>`(?:[^`]|``)*+`)
        | (?P<symbol>(?<=[{_LETTER}0-9$`])\.(?=[{_LETTER}`*])|:=|[-+*/<>=~!%&|^(),;@])
        | (?P<qualifier>[{_LETTER}][{_LETTER}0-9$]*+)(?=\.[{_LETTER}]) | {_WORD}
        | (?P<number>(?<![{_LETTER}0-9$`.])
            (?>0x[0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)(?![{_LETTER}$.]))"""
    ),
}
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_UNICODE_ESCAPE = re.compile(r"\\(?:\\|([0-9a-fA-F]{4})|\+(0[0-9a-fA-F]{5}))")
_TYPES = {"comment": Type.COMMENT, "number": Type.NUMBER, "symbol": Type.SYMBOL, "unended": Type.INVALID}


@cache
def _pattern(dialect: Dialect) -> re.Pattern[str]:
    """On first use, since each takes 20 ms."""
    return re.compile(_PATTERNS[dialect], re.VERBOSE | re.DOTALL)


def scan(sql: str, dialect: Dialect) -> Iterator[Token]:
    """Every token but white space. Names and plain strings come without their quotes."""
    pattern, position = _pattern(dialect), 0
    while position < len(sql):
        match = pattern.match(sql, position)
        token = _token(match) if match else Token(Type.INVALID, sql[position], position, position + 1)
        position = token.end
        if not match or match.lastgroup != "space":
            yield token


def _token(match: re.Match[str]) -> Token:
    group, (start, end) = match.lastgroup or "", match.span()
    text = match[group]
    match group:
        case "word":
            return Token(Type.WORD, fold(text), start, end)
        case "qualifier":  # even if it is a keyword
            return Token(Type.NAME, text, start, end)
        case "name" | "string":
            inside = text[1:-1] if text[0] == "[" else text[1:-1].replace(text[0] * 2, text[0])
            return Token(Type.NAME if group == "name" else Type.STRING, inside, start, end)
        case "unicode":
            name = _UNICODE_ESCAPE.sub(_unescape, text[1:-1].replace('""', '"'))
            return Token(Type.NAME if name.isprintable() else Type.INVALID, name, start, end)
        case "nested":
            return _nested_comment(match.string, start)
        case "operator":
            if not re.search(r"[~!@#%^&|`?]", text):  # `a<-1` compares, as the standard demands
                text = text.rstrip("+-") or text[0]
            return Token(Type.SYMBOL, text, start, start + len(text))
    return Token(_TYPES.get(group, Type.STRING), text, start, end)


def _unescape(match: re.Match[str]) -> str:
    digits = match[1] or match[2]
    return chr(int(digits, 16)) if digits else "\\"


def _nested_comment(sql: str, start: int) -> Token:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(sql, start):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return Token(Type.COMMENT, sql[start : edge.end()], start, edge.end())
    return Token(Type.INVALID, "/*", start, len(sql))
