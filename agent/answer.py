"""What comes out of the agent."""

import re
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from agent.plan.plan import Plan

_EXACT_PLACES = 6  # more than this come from a division, and are noise


class Status(StrEnum):
    ANSWERED = "answered"
    UNSURE = "unsure"
    CLARIFY = "clarify"
    DECLINED = "declined"
    CHAT = "chat"
    REFUSED = "refused"
    ERROR = "error"


class Route(StrEnum):
    SAVED = "saved"
    CACHED = "cached"
    DIRECT = "direct"
    MODEL = "model"
    EXPLORED = "explored"
    TOOL = "tool"
    PICTURE = "picture"


@dataclass(frozen=True)
class Result:
    """Rows as the database gave them."""

    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Any, ...], ...] = ()
    truncated: bool = False

    @property
    def is_single_value(self) -> bool:
        return len(self.rows) == 1 and len(self.columns) == 1


@dataclass(frozen=True)
class Proposal:
    """A task that has not been run."""

    task: str
    values: tuple[tuple[str, str], ...] = ()  # of its parameters, by name

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {value}" for name, value in self.values)
        return self.task + f" ({values})" * bool(values)


@dataclass(frozen=True)
class Answer:
    """`text` states a single value or an empty result in full; for a table it is a caption, or empty."""

    status: Status
    text: str
    route: Route | None = None
    reading: str | None = None  # how the question was read, with notes on cut or cached rows
    sql: str | None = None  # runnable as it stands; the withheld guess when unsure
    result: Result = Result()
    plan: Plan | None = None
    choices: tuple[str, ...] = ()  # for `clarify`: each is a whole question, ready to ask
    model_calls: int = 0
    ms: float = 0
    dialect: str | None = None  # of `sql`, where a stored plan was run on a database
    proposal: Proposal | None = None


@dataclass(frozen=True)
class Progress:
    """What the agent is waiting for. Never sent on the way to an answer that needs no model."""

    text: str


@dataclass(frozen=True)
class Summary:
    """A model's sentence on the table just answered, with its figures checked."""

    text: str


Event = Progress | Answer | Summary


def rounded(number: Decimal) -> Decimal:
    """As a figure is shown: a long fraction to two places, or to three digits if it is below one."""
    exponent = number.as_tuple().exponent
    if not isinstance(exponent, int) or -exponent <= _EXACT_PLACES:
        return number
    short = Decimal(f"{number:.2f}" if abs(number) >= 1 else f"{number:.3g}")
    if short != number and abs(short) >= 1:
        return short  # 2.50 keeps its zero, which shows that it was rounded
    return Decimal(re.sub(r"(\.\d*?)0+$", r"\1", f"{short:f}"))
