"""The lessons in the store, with a copy in memory so that no question waits for the store."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from agent.agent import Agent
from agent.errors import RefusedError, UnavailableError
from agent.plan.saved import Saved
from agent.read.glossary import NO_GLOSSARY, Example, Glossary
from bot.teaching.lessons import Lesson, State, in_force, newest_first

if TYPE_CHECKING:
    from bot.store.lessons import LessonStore

REREAD_EVERY_S = 2
MAX_PROPOSED = 200


class Notebook:
    def __init__(self, store: "LessonStore", written: Glossary) -> None:
        self._store = store
        self._written_terms = {
            name.lower() for name in (*written.filters, *written.measures, *written.synonyms)
        }
        self._glossary = NO_GLOSSARY
        self._reading = asyncio.Lock()  # or an older reading could end last

    async def glossary(self) -> Glossary:
        return self._glossary

    async def lessons(self) -> list[Lesson]:
        """As the store has them now, the newest first."""
        async with self._reading:
            lessons = newest_first(await self._store.all())
            if (glossary := in_force(lessons)) != self._glossary:
                self._glossary = glossary
        return lessons

    async def keep_current(self) -> None:
        """Until cancelled. Replicas and `rowcall taught import` write to the store too."""
        while True:
            await asyncio.sleep(REREAD_EVERY_S)
            with suppress(UnavailableError):
                await self.lessons()

    async def approve(self, lesson: Lesson, agent: Agent) -> None:
        await self.approve_all([lesson], agent)

    async def approve_all(self, lessons: Sequence[Lesson], agent: Agent) -> None:
        """All or nothing. A question takes the place of those that ask the same."""
        known, outdated = await self.lessons(), []
        for lesson in lessons:
            if isinstance(lesson.meaning, Saved):
                same = await agent.teaching.saved_as(lesson.name, lesson.meaning.source)
                outdated += [
                    old.id for old in known if old.meaning in same and old.state is not State.PROPOSED
                ]
            elif lesson.name.lower() in self._written_terms:
                raise RefusedError(f'"{lesson.name}" is defined in the settings file: change it there.')
        await self._store.change(
            [one.model_copy(update={"state": State.APPROVED}) for one in lessons], outdated
        )
        await self.lessons()

    async def propose(self, lesson: Lesson) -> bool:
        """Whether it is new."""
        known = await self.lessons()
        if any(old.id == lesson.id for old in known):
            return False
        if sum(old.state is State.PROPOSED for old in known) >= MAX_PROPOSED:
            raise RefusedError(f"{MAX_PROPOSED} questions wait for review: ask an admin to send me `review`.")
        await self.save(lesson.model_copy(update={"state": State.PROPOSED}))
        return True

    async def in_force(self, example: Example, agent: Agent) -> list[Lesson]:
        """Those that answer this question with this query."""
        known = await self.lessons()
        same = [
            e for e in await agent.teaching.saved_as(example.question, example.source) if e.sql == example.sql
        ]
        return [lesson for lesson in known if lesson.meaning in same and lesson.state is not State.PROPOSED]

    async def save(self, lesson: Lesson) -> None:
        await self._store.change([lesson], [])
        await self.lessons()

    async def remove(self, lesson: Lesson) -> None:
        await self._store.change([], [lesson.id])
        await self.lessons()
