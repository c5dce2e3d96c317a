"""A saved question or a defined term. `rowcall ask` imports this, so it stays light."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto
from hashlib import sha256
from typing import Any, Literal

from pydantic import BaseModel, Field

from agent.plan.saved import Saved
from agent.read.glossary import Glossary, Term


class State(StrEnum):
    APPROVED = auto()
    PROPOSED = auto()  # not in force until an admin approves it
    DISPUTED = auto()  # in force, until an admin removes it


class Lesson(BaseModel, frozen=True):
    kind: Literal["examples", "filters", "measures", "synonyms"]  # the part of the glossary that it joins
    name: str  # the question, or the term
    meaning: Saved | Term | str
    state: State = State.APPROVED
    by: str
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def id(self) -> str:
        """A term has one meaning; a question may have a rival that waits for review."""
        meaning = self.meaning
        query = (meaning.source, meaning.sql) if isinstance(meaning, Saved) else None
        return sha256(repr((self.name.lower(), query)).encode()).hexdigest()[:8]

    @property
    def definition(self) -> str:
        meaning = self.meaning
        if isinstance(meaning, Term):
            is_filter = self.kind == "filters"
            return (
                f"{meaning.table} where {meaning.sql}" if is_filter else f"{meaning.sql} from {meaning.table}"
            )
        return meaning if isinstance(meaning, str) else meaning.sql


def as_glossary(lessons: Iterable[Lesson]) -> Glossary:
    parts: dict[str, Any] = {"examples": (), "filters": {}, "measures": {}, "synonyms": {}}
    for lesson in lessons:
        if lesson.kind == "examples":
            parts["examples"] += (lesson.meaning,)
        else:
            parts[lesson.kind][lesson.name] = lesson.meaning
    return Glossary(**parts)


def newest_first(lessons: Iterable[Lesson]) -> list[Lesson]:
    return sorted(lessons, key=lambda lesson: (lesson.at, lesson.id), reverse=True)


def in_force(lessons: Iterable[Lesson]) -> Glossary:
    return as_glossary(lesson for lesson in newest_first(lessons) if lesson.state is not State.PROPOSED)


@dataclass(frozen=True)
class AsTaught:
    """What had been taught when a command started."""

    taught: Glossary

    async def glossary(self) -> Glossary:
        return self.taught
