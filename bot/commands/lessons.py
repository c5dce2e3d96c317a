"""What admins do with what is taught: define, list, review and remove."""

import re
from dataclasses import dataclass

from adapters.messages import Offer, Part, Reply, Style
from adapters.presenter import paginate
from adapters.tables import clip
from agent.agent import Agent
from agent.errors import RefusedError
from agent.read.glossary import Term
from bot.commands.syntax import as_sql
from bot.commands.turn import Turn, first_pages
from bot.teaching.lessons import Lesson, State, as_glossary
from bot.teaching.notebook import Notebook

MAX_DEFINITION_CHARS = 2000

_FORMS = (
    "define bulk = orders where total > 500\n"
    "define revenue = sum(total) from orders\n"
    "define clients = customers"
)
_DEFINITION = re.compile(r"(.+?)\s*(?:=|:|\sas\s)\s*(.+)", re.IGNORECASE | re.DOTALL)
_FILTER = re.compile(r"(?P<table>\S+)\s+where\s+(?P<sql>.+)", re.IGNORECASE | re.DOTALL)
_MEASURE = re.compile(r"(?:select\s+)?(?P<sql>.*\(.+)\s+(?:from|of)\s+(?P<table>[^\s()]+)", re.I | re.S)


@dataclass(frozen=True)
class Lessons:
    agent: Agent
    notebook: Notebook

    async def define(self, turn: Turn, text: str) -> None:
        if len(text) > MAX_DEFINITION_CHARS:
            raise RefusedError(f"Keep a definition to {MAX_DEFINITION_CHARS:,} characters.")
        if not (match := _DEFINITION.fullmatch(text)):
            await turn.send(Reply("A term can name some rows, a figure, or a table or column:", code=_FORMS))
            return
        lesson = _read_term(
            " ".join(as_sql(match[1]).strip("\"'").lower().split()), as_sql(match[2]), turn.asker
        )
        turn.sql = lesson.definition
        # With this chat's rights, since it will read whatever is wrong with it.
        if faults := await self.agent.teaching.faults(as_glossary([lesson]), turn.rights):
            raise RefusedError(f'I can\'t define "{lesson.name}": {faults[0].partition(": ")[2]}')
        await self.notebook.approve(lesson, self.agent)
        await turn.send(Reply(f'From now on "{lesson.name}" means:', code=lesson.definition))

    async def list_all(self, turn: Turn) -> None:
        lessons = await self.notebook.lessons()
        pages = paginate([await describe(lesson, self.agent) for lesson in lessons])
        pages = first_pages(pages, "rowcall taught list")
        if pages:
            pages[-1] += (Part(Style.NOTE, "To remove one, send: forget ID"),)
        for page in pages or [
            (Part(Style.TEXT, "Nothing yet: press Right on an answer, or `define` a term."),)
        ]:
            await turn.send(Reply(page=page))

    async def review(self, turn: Turn, done: str = "") -> None:
        """One at a time, the oldest first."""
        waiting = [lesson for lesson in await self.notebook.lessons() if lesson.state is not State.APPROVED]
        if not waiting:
            await turn.send(Reply(f"{done} Nothing waits for review.".strip()))
            return
        lesson = waiting[-1]
        disputed = lesson.state is State.DISPUTED
        said = "This saved question was marked as wrong" if disputed else f"{lesson.by} marked this as right"
        offers = (
            Offer(f"approve {lesson.id}", label="Keep" if disputed else "Approve"),
            Offer(f"forget {lesson.id}", label="Remove" if disputed else "Reject"),
        )
        text = f"{done} {said}:\n{lesson.name}".strip()
        await turn.send(Reply(text, code=lesson.definition, note=f"{len(waiting)} to review", offers=offers))

    async def approve(self, turn: Turn, lesson_id: str) -> None:
        lesson = await self._find(turn, lesson_id)
        if faults := await self.agent.teaching.faults(as_glossary([lesson])):
            raise RefusedError(f"It no longer fits the database. {faults[0]}")
        await self.notebook.approve(lesson, self.agent)
        await self.review(turn, f'Saved "{clip(lesson.name, 100)}".')

    async def forget(self, turn: Turn, id_or_term: str) -> None:
        if not id_or_term:
            raise RefusedError("Say which one: `forget ID`, with an id from `taught`, or `undefine TERM`.")
        lesson = await self._find(turn, id_or_term)
        await self.notebook.remove(lesson)
        done = f'Removed "{clip(lesson.name, 100)}".'
        await (turn.send(Reply(done)) if lesson.state is State.APPROVED else self.review(turn, done))

    async def _find(self, turn: Turn, id_or_term: str) -> Lesson:
        wanted = " ".join(as_sql(id_or_term).strip("\"'").lower().split())
        for lesson in await self.notebook.lessons():
            if wanted == lesson.id or (lesson.kind != "examples" and wanted == lesson.name.lower()):
                turn.question, turn.sql = lesson.name, lesson.definition
                return lesson
        raise RefusedError("There is no such one, or it has been dealt with: `taught` lists them all.")


async def describe(lesson: Lesson, agent: Agent) -> list[Part]:
    try:
        faults = await agent.teaching.faults(as_glossary([lesson]))
    except RefusedError as error:  # its source is gone
        faults = [str(error)]
    marks = {State.PROPOSED: " (waits for review)", State.DISPUTED: " (marked as wrong)"}
    return [
        Part(Style.TITLE, f"{lesson.id}  {clip(lesson.name, 200)}{marks.get(lesson.state, '')}"),
        Part(Style.CODE, clip(lesson.definition, 400)),
        *(Part(Style.TEXT, f"Broken: {fault}") for fault in faults[:1]),
    ]


def _read_term(name: str, meaning: str, by: str) -> Lesson:
    if not re.fullmatch(r"\w[\w'-]*(?: [\w'-]+){0,4}", name):
        raise RefusedError("A term is one to five words, like: define bulk = orders where total > 500")
    if match := _FILTER.fullmatch(meaning):
        return Lesson(kind="filters", name=name, meaning=Term(**match.groupdict()), by=by)
    if match := _MEASURE.fullmatch(meaning):
        return Lesson(kind="measures", name=name, meaning=Term(**match.groupdict()), by=by)
    return Lesson(kind="synonyms", name=name, meaning=meaning, by=by)
