"""Tells a command from a question, however a phone has spelt it."""

import re
import unicodedata
from dataclasses import dataclass

from agent.read.words import straight_quotes

MENU = {
    "ask": "Ask a question about your data",
    "help": "Suggest questions",
    "tables": "Show what can be asked about",
    "sql": "Show the last answer's query",
    "csv": "Send its rows as a file",
    "chart": "Draw it",
    "refresh": "Ask it again, for fresh data",
    "right": "Save it as a right answer",
    "wrong": "Mark it as wrong, and correct it",
    "define": "Define a term (admins)",
    "taught": "List what was taught (admins)",
    "review": "Review what others marked (admins)",
    "digest": "Manage digests (admins)",
    "alert": "Manage alerts (admins)",
}

_ALIASES = {"": "help", "start": "help", "fresh": "refresh", "show sql": "sql"}
_WHOLE = {*MENU, "guess", "share", "add to digest", "dig deeper", "confirm", "forget"} - {
    "ask",
    "digest",
    "alert",
}
# Without a slash, each needs enough of its form that no question is taken for it.
_WITH_ARGUMENT = re.compile(
    r"""
      (/wrong|/define|/?undefine|/?tables?) \s+ (.+)
    | /?(wrong) \s*[:,] \s* (.+)
    | (wrong) \s+ (?=`|select\b|with\b) (.+)
    | (define) \s+ (.+? (?:=|:|\sas\s) .+)
    | /?(approve|forget) \s+ ([\da-f]{8})
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_WRAPPED = re.compile(r"```(?:sql\b)?(?P<code>.+)```|(?P<mark>[*_`])(?P<text>[^*`]+)(?P=mark)", re.I | re.S)


@dataclass(frozen=True)
class Command:
    name: str
    argument: str = ""


def read_command(text: str) -> Command | None:
    """A command is the whole message: "fresh signups today" is a question."""
    if match := _WITH_ARGUMENT.fullmatch(text):
        name, argument = filter(None, match.groups())
        name = name.lower().removeprefix("/")
        return Command("tables" if name == "table" else name, argument.strip())
    folded = unicodedata.normalize("NFKC", text).casefold()
    words = " ".join(re.findall(r"\w+", folded))  # less punctuation and emoji
    name = _ALIASES.get(words, words)
    if name in _WHOLE:
        return Command(name)
    if re.fullmatch(r"\d{1,2}", words) and not folded.startswith("-"):
        return Command("pick", words)
    return Command("unknown") if re.fullmatch(r"/\w+", folded) else None


def unwrapped(text: str) -> str:
    """Less the bold, italics or code marks around the whole of it."""
    match = _WRAPPED.fullmatch(text.strip())
    return (match["code"] or match["text"] if match else text).strip()


def as_sql(text: str) -> str:
    return straight_quotes(unwrapped(text)).rstrip("; \n")
