"""The one place that copes with how models write: thinking, fences, printed tool calls, cut-offs, loops."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agent.models.messages import Completion

_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(?:(?P<end></\1>)|\Z)", re.DOTALL)
# Some templates write the opening tag themselves. Within a line, the closing one may be a user's text.
_UNOPENED_THINKING = re.compile(r"\A(?:(?:.*?\n)??</think>|.*?</think>[ \t]*\n)", re.DOTALL)
_FENCE = re.compile(
    r"```(?:(?P<label>[\w-]*)[ \t]*\r?\n|(?:sql|json) |(?=SELECT |WITH ))"
    r"(?P<code>.*?)(?:(?P<end>```+(?=[\s.]|\Z))|\Z)",
    re.DOTALL,
)
_QUERY = re.compile(r"(?:\s|\(|--.*\n)*(?:SELECT|WITH|select|with)\b")  # "With" and "Select" begin prose
_STATEMENT = re.compile(r"""(?:'[^']*+'|"[^"]*+"|--[^\n]*+|/\*.*?\*/|(?!/\*)[^'";$])*+;""", re.DOTALL)
_UP_TO_FENCE = re.compile(r"((?:'[^']*+'|[^'])*?)```")
_LEAD_IN = re.compile(r"[^\n]*:\s+(?=(?:SELECT|WITH)\s)")
_SENTENCE = re.compile(r"\s+(?!Select\b)[A-Z][a-z]")
_PYTHON_CALL = re.compile(r"\[?(\w+\(\w+=.*\))\]?", re.DOTALL)
_XML_PARAMETER = re.compile(r"<parameter=(\w+)>(.*?)</parameter>", re.DOTALL)
_REPEATS = re.compile(r"(.{1,200}?)\1{7,}.{0,200}\Z", re.DOTALL)
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


def read_reply(
    raw: Completion, *, wants_query: bool, schema: dict[str, Any] | None = None, prefill: str = ""
) -> Completion:
    """Tidy a reply as the server gave it. `schema` is the tool's or the format's; `prefill` began it."""
    thinking = _THINKING.match(raw.text)
    if thinking and not thinking["end"]:
        return replace(raw, text="", arguments=None, complete=False)
    text = raw.text[thinking.end() :] if thinking else _UNOPENED_THINKING.sub("", raw.text)

    if schema and (arguments := _find_arguments(raw.arguments, text, schema)) is not None:
        return replace(raw, text=_unfence(text)[0], arguments=arguments, complete=True)

    text = _join(prefill, text)
    complete = raw.complete
    if wants_query or schema or _FENCE.fullmatch(text):
        text, closed = _unfence(text)
        complete = complete or closed
    if wants_query:
        text, complete = _without_prose(text, complete)
    if not complete:
        text = _REPEATS.sub(r"\1…", text)
    return replace(raw, text=text, arguments=None, complete=complete)


def _join(prefill: str, text: str) -> str:
    """Whether a model carries on from a begun reply or starts again depends on its template."""
    starts_again = (
        re.match(rf"\s*{re.escape(prefill.strip())}(?<!\w(?=\w))", text, re.IGNORECASE)
        or (_QUERY.match(text) and not text.lstrip().startswith("("))
        or (not text.startswith(" ") and any(_QUERY.match(f["code"]) for f in _FENCE.finditer(text)))
    )
    if starts_again:
        return text.strip()
    gap = " " if prefill[-1].isalnum() and text[:1].isalnum() else ""  # the server may trim the reply
    return (prefill + gap + text).strip()


def _unfence(text: str) -> tuple[str, bool]:
    """The code in a reply, and whether a fence closed it."""
    text = text.strip()
    if _QUERY.match(text):  # the answer came bare, or with only its closing fence
        bare = _UP_TO_FENCE.match(text)
        return (bare[1].strip(), True) if bare else (text, False)
    fences = list(_FENCE.finditer(text))
    if not fences:
        inline = re.fullmatch(r"`([^`]+)`", text)
        return (inline[1].strip(), True) if inline else (text, False)
    # The first query is the answer: later ones are variants, or parts being explained.
    fence = next((fence for fence in fences if _QUERY.match(fence["code"])), fences[0])
    return fence["code"].strip(), bool(fence["end"])


def _without_prose(text: str, complete: bool) -> tuple[str, bool]:
    """A query with no fence around it. If it reached its semicolon, what ran on after that does no harm."""
    if not _QUERY.match(text) and (lead_in := _LEAD_IN.match(text)):
        text = text[lead_in.end() :]
    statement = _STATEMENT.match(text) if _QUERY.match(text) else None
    if statement and (not complete or _SENTENCE.match(text, statement.end())):
        return statement[0], True
    return text, complete


def _find_arguments(native: object, text: str, schema: dict[str, Any]) -> dict[str, Any] | None:
    """Always checked against the schema: Ollama ignores `format` for some models, and never checks calls."""
    printed = () if _QUERY.match(text) else _printed_objects(text)  # JSON inside a query is a literal
    for candidate in (native, *printed):
        if isinstance(candidate, dict) and _fits(candidate, schema):
            return {name: _unfence_value(value) for name, value in candidate.items()}
    return None


def _unfence_value(value: object) -> object:
    return _unfence(value)[0] if isinstance(value, str) and _FENCE.fullmatch(value.strip()) else value


def _printed_objects(text: str) -> Iterator[object]:
    """What may be a tool's arguments, in each of the ways that models print a call."""
    decoder = json.JSONDecoder(strict=False)  # models leave line breaks in strings
    for brace in re.finditer(r'\{\s*["}]', text):
        with suppress(ValueError, RecursionError):
            found = decoder.raw_decode(text, brace.start())[0]
            inner = found.get("arguments", found.get("parameters"))
            yield decoder.decode(inner) if isinstance(inner, str) else inner
            yield found
    if "</function>" in text:
        yield {name: value.strip() for name, value in _XML_PARAMETER.findall(text)}
    if printed := _PYTHON_CALL.fullmatch(_unfence(text)[0]):
        with suppress(SyntaxError, ValueError, TypeError):
            if isinstance(call := ast.parse(printed[1], mode="eval").body, ast.Call):
                yield {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


def _fits(arguments: dict[str, Any], schema: dict[str, Any]) -> bool:
    """Checks the top level: required names, types and enums."""
    rules, required = schema.get("properties", {}), set(schema.get("required", ()))
    # Models write null for what they leave out.
    given = {name for name in arguments.keys() & rules if arguments[name] is not None or name in required}
    if (rules and not given) or not given >= required:
        return False
    return all(_value_fits(arguments[name], rules[name]) for name in given)


def _value_fits(value: object, rule: dict[str, Any]) -> bool:
    types = rule.get("type", list(_JSON_TYPES))
    names = [types] if isinstance(types, str) else types
    return any(type(value) in _JSON_TYPES[name] for name in names) and value in rule.get("enum", [value])
