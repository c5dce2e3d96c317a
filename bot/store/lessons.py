"""Saved questions and defined terms."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, select

from bot.store.database import Database
from bot.store.tables import lessons
from bot.teaching.lessons import Lesson


class LessonStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> list[Lesson]:
        async with self._database.transaction() as connection:
            records = await connection.scalars(select(lessons.c.record))
        return [Lesson.model_validate_json(record) for record in records]

    async def change(self, saved: Sequence[Lesson], removed: Collection[str]) -> None:
        rows = {lesson.id: {"id": lesson.id, "record": lesson.model_dump_json()} for lesson in saved}
        async with self._database.transaction() as connection:
            await connection.execute(delete(lessons).where(lessons.c.id.in_([*removed, *rows])))
            if rows:
                await connection.execute(self._database.insert_new(lessons), list(rows.values()))
