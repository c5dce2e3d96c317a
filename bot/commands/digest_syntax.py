"""`digest …` and `alert …` as they are typed in chat."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from agent.errors import RefusedError
from agent.read.words import straight_quotes
from digests.definition import (
    AlertOptions,
    Definition,
    DigestOptions,
    check_name,
    read_condition,
    split_metric,
)

MAX_CHARS = 4000
EXAMPLES = {
    "digest": "digest add morning; weekdays 08:30; comments, likes, new users",
    "alert": "alert add quiet; every 1h; comments; below 1",
}

_COMMAND = re.compile(r"/?(digest|alert)s?(?:@\w+)?(?:\s+(\w+)(?:\s+(.*))?)?", re.IGNORECASE | re.DOTALL)
_VERBS = {"delete": "remove", "unpause": "resume"} | {
    verb: verb for verb in ("add", "list", "preview", "send", "pause", "resume", "remove", "help")
}
_OPTION = re.compile(r"(to|period|timezone|zone|title|source|when)\s*:\s*(.*)|(to)\s+(.*)", re.I | re.S)


@dataclass(frozen=True)
class DigestCommand:
    kind: str  # digest or alert
    verb: str
    rest: str


def read_command(text: str) -> DigestCommand | None:
    """None for a question that only starts like one, such as "alerts sent today"."""
    if not (match := _COMMAND.fullmatch(text.strip())):
        return None
    kind, typed, rest = match[1].lower(), (match[2] or "").lower(), match[3] or ""
    verb = _VERBS.get(typed)
    if verb is None:
        is_command = text.lstrip().startswith("/") or (kind == "digest" and not typed)
        return DigestCommand(kind, "help", "") if is_command else None
    if verb == "send":
        rest = re.sub(r"^now\s+|\s+now$", "", rest, flags=re.IGNORECASE)
    words_taken = {"list": 0, "help": 0}.get(verb, 1)
    return DigestCommand(kind, verb, rest) if verb == "add" or len(rest.split()) <= words_taken else None


def read_definition(command: DigestCommand, places: Mapping[str, str]) -> tuple[str, Definition]:
    """`NAME; SCHEDULE; METRIC; …`, with options among the metrics. `places` gives `here` and `me`."""
    if len(command.rest) > MAX_CHARS:
        raise RefusedError(f"That is over {MAX_CHARS:,} characters: put so long a one in the settings file.")
    clauses = _clauses(straight_quotes(command.rest))
    if len(clauses) < 3:
        raise RefusedError(f"Give a name, a schedule and what to measure, like: {EXAMPLES[command.kind]}")
    name, schedule, *others = clauses
    fields: dict[str, Any] = {"schedule": schedule}
    metrics: list[str] = []
    for clause in others:
        if option := _OPTION.fullmatch(clause):
            key = (option[1] or option[3]).lower()
            fields["timezone" if key == "zone" else key] = option[2] or option[4] or ""
        elif command.kind == "alert" and _is_condition(clause):
            fields["when"] = clause
        elif "sql" in split_metric(clause):
            metrics.append(clause)
        else:
            metrics += [piece for piece in re.split(r",(?!\d)", clause) if piece.strip()]
    fields["to"] = [places.get(to.lower(), to) for to in re.findall(r"[^\s,]+", fields.get("to", "here"))]
    try:
        return check_name(name), _definition(command.kind, fields, metrics)
    except ValidationError as error:
        mistake = error.errors()[0]
        advice = mistake["msg"].removeprefix("Value error, ").rstrip(".")
        raise RefusedError(f"I can't read its `{mistake['loc'][0]}`: {advice}.") from None
    except ValueError as error:
        raise RefusedError(f"I can't add that: {error}.") from None


def _definition(kind: str, fields: dict[str, Any], texts: list[str]) -> Definition:
    source = fields.pop("source", None)
    metrics = [split_metric(text) for text in texts]
    metrics = [metric | {"source": source} if "sql" in metric else metric for metric in metrics]
    if kind == "digest":
        if "when" in fields:
            raise ValueError("a condition makes it an alert, so start with `alert add`")
        return DigestOptions.model_validate(fields | {"metrics": metrics})
    if len(metrics) != 1 or "when" not in fields:
        raise ValueError(
            "an alert takes one metric and a condition: above 100, below 0.5, any rows or unusual"
        )
    return AlertOptions.model_validate(fields | {"metric": metrics[0]})


def _clauses(text: str) -> list[str]:
    """Parted by semicolons outside quotes; or, if the name has a line to itself, by lines."""
    ends = ";" if ";" in text.partition("\n")[0] else ";\n"
    pieces = re.findall(rf"(?:(?<!\w)'[^']*'|[^{ends}])+", text)
    return [piece.strip() for piece in pieces if piece.strip()]


def _is_condition(text: str) -> bool:
    try:
        read_condition(text)
    except ValueError:
        return False
    return True
