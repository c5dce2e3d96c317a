"""The agent's front door. Every failure ends here as an answer."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from agent.answer import Answer, Event, Progress, Route, Status, Summary
from agent.cache.conversations import Conversations, Turn
from agent.cache.plans import Plans, takes_any_window
from agent.cache.shared_work import SharedWork
from agent.cache.store import Cache
from agent.check.review import review
from agent.errors import QueryError, RefusedError, RowcallError, UnavailableError
from agent.explore.options import ExploreOptions
from agent.models.client import Models
from agent.pipeline import Pipeline, ask_tool
from agent.plan.mend import mend
from agent.plan.metric import metric_plan
from agent.plan.model.calls import Calls
from agent.plan.model.intent import intent
from agent.plan.plan import Plan
from agent.plan.samples import suggestions
from agent.question import MAX_QUESTION_CHARS, Question, Rights, require_a_question
from agent.read.glossary import NO_GLOSSARY, Example, Glossary
from agent.run.database import Database
from agent.run.databases import Databases, Taught
from agent.sources.catalog import Catalog
from agent.sources.source import Source
from agent.teaching import Teaching
from agent.tools.pictures import read_picture
from agent.tools.tool import Tool, allowed
from agent.word.answers import answered, withheld
from agent.word.periods import period_text
from agent.word.summary import Summaries

log = logging.getLogger(__name__)


class Agent:
    def __init__(
        self,
        sources: Sequence[Source],
        models: Models | None,
        cache: Cache,
        zone: ZoneInfo,
        glossary: Glossary = NO_GLOSSARY,
        clock: Callable[[ZoneInfo], datetime] = datetime.now,
        taught: Taught | None = None,
        tools: Sequence[Tool] = (),
        exploring: ExploreOptions | None = None,
    ) -> None:
        self._databases = Databases(sources, glossary, zone, clock, taught)
        self.teaching = Teaching(self._databases, [s.name for s in sources], [tool.name for tool in tools])
        self._models = models
        self._cache = cache
        self._plans = Plans(cache, glossary.model_dump_json() + (models.options.sql if models else ""))
        self._conversations = Conversations(cache)
        self._shared = SharedWork()
        self._tools = tools
        self._exploring = exploring
        self._now = partial(clock, zone)

    @property
    def can_explore(self) -> bool:
        return bool(self._models and self._exploring)

    async def ask(self, question: Question) -> AsyncGenerator[Event]:
        """Any progress, then the answer, then a summary if the caller is still listening."""
        events: asyncio.Queue[Event] = asyncio.Queue()

        async def work() -> None:
            events.put_nowait(await self.answer(question, lambda text: events.put_nowait(Progress(text))))

        task = asyncio.create_task(work())
        try:
            while not isinstance(event := await events.get(), Answer):
                yield event
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
        yield event
        if self._models and (
            text := await Summaries(self._models, self._cache, self._shared).of(event, question.user)
        ):
            yield Summary(text)

    async def answer(self, question: Question, progress: Callable[[str], None] = lambda _: None) -> Answer:
        calls = Calls(self._models, question.user, progress) if self._models else None
        answer = await _boundary(self._answer(question, calls))
        return replace(answer, model_calls=calls.count) if calls else answer

    async def _answer(self, question: Question, calls: Calls | None) -> Answer:
        if question.picture is not None:
            if not calls:
                raise RefusedError("I can't read a picture without a model.")
            return await read_picture(question.picture, question.text[:MAX_QUESTION_CHARS], calls)
        require_a_question(question.text)
        answer, request = await self._route(question, calls)
        if question.conversation:
            reply = answer.text if answer.status in (Status.CHAT, Status.CLARIFY) else ""
            turn = Turn(
                said=question.text,
                request=request,
                is_small_talk=answer.status is Status.CHAT,
                reply=reply,
            )
            await self._conversations.add(question.conversation, turn)
        return answer

    async def _route(self, question: Question, calls: Calls | None) -> tuple[Answer, str]:
        """With the standalone question that was asked of a database, if one was."""
        text, now, tools = question.text, self._now(), allowed(self._tools, question.rights)
        for tool in tools:
            if plan := tool.plan(text, now):
                return await tool.run(plan, now), ""
        history = await self._conversations.turns(question.conversation)
        try:
            databases = await self._databases.all(question.rights)
        except (RefusedError, UnavailableError):  # the tools work without a database
            if tools and calls:
                wanted = await intent(text, history, (), tools, calls)
                if answer := await ask_tool(wanted, text, not history, tools, now, calls):
                    return answer, ""
            raise
        pipeline = Pipeline(
            databases,
            history,
            self._cache,
            self._plans,
            self._shared,
            calls,
            question.fresh,
            tools,
            self._exploring,
            self._databases.hidden_terms(databases),
            self._databases.unread(databases),
        )
        answer = await (pipeline.dig_deeper(text) if question.deeper else pipeline.answer(text))
        return answer, pipeline.request

    def _tool(self, name: str | None, rights: Rights = Rights()) -> Tool | None:
        tool = next((tool for tool in self._tools if tool.name == name), None)
        if tool and not allowed([tool], rights):
            raise RefusedError(f"This chat may not use {name}: ask my owner to allow it.")
        return tool

    async def run_sql(
        self, sql: str, rights: Rights = Rights(), *, question: str | None = None, source: str | None = None
    ) -> Answer:
        """The caller's own query. Given its question, it is mended and checked as a model's would be."""

        async def work() -> Answer:
            database = await self._databases.one(source, rights)
            plan = Plan(source=database.source.name, sql=sql)
            if question is not None:
                require_a_question(question)
                reading = database.read(question)
                plan = Plan.of(mend(sql, database.lexicon), reading, plan.source)
                await database.source.guard(database.bind(plan), rights)
                if faults := (await review(plan.sql, reading, database)).faults:
                    return withheld(faults, plan, database, None)
            return answered(plan, await database.fetch_fresh(plan), database, None)

        return await _boundary(work())

    async def run(self, plan: Plan, rights: Rights, *, max_rows: int | None = None) -> Answer:
        """A stored plan, over its `windows`, with no model and no cache."""

        async def work() -> Answer:
            if tool := self._tool(plan.source, rights):
                return await tool.run(plan, self._now(), max_rows)
            database = await self._databases.one(plan.source, rights)
            fetched = await database.fetch_fresh(plan, max_rows)
            answer = answered(_dated(plan, database), fetched, database, Route.SAVED)
            return replace(answer, plan=plan, dialect=database.catalog.dialect)

        return await _boundary(work())

    async def plan_metric(self, phrase: str, rights: Rights, *, over_period: bool) -> Plan:
        """For `run`, over any window if `over_period`. Raises if the phrase has not exactly one reading."""
        require_a_question(phrase)
        for tool in allowed(self._tools, rights):
            if plan := tool.plan(phrase, self._now()):
                return plan
        databases = await self._databases.all(rights)
        if unread := self._databases.unread(databases):
            raise UnavailableError(f'"{phrase}" may be about {" or ".join(unread)}, which I can\'t reach.')
        return await metric_plan(phrase, databases, self._databases.hidden_terms(databases), over_period)

    async def fits_any_period(self, plan: Plan, rights: Rights) -> bool:
        """False if the dates or the length of its question's period are built into it."""
        if self._tool(plan.source):
            return True
        database = await self._databases.one(plan.source, rights)
        reading = database.read(plan.request)
        return not reading.windows or takes_any_window(plan.sql, reading)

    async def forget(self, plan: Plan, rights: Rights) -> None:
        if self._tool(plan.source):  # its plans are not kept
            return
        database = await self._databases.one(plan.source, rights)
        await self._plans.forget(database.read(plan.request), database)

    async def run_example(self, example: Example, rights: Rights) -> Answer:
        """Somebody's own query for a question, as it is written, over the question's windows."""

        async def work() -> Answer:
            database = await self._databases.one(example.source, rights)
            reading = database.read(example.question)
            plan = Plan.of(example.sql, reading, database.source.name)
            return answered(plan, await database.fetch_fresh(plan), database, None)

        return await _boundary(work())

    async def catalogs(self, rights: Rights) -> dict[str, Catalog]:
        """What this chat may ask about, by source."""
        return {database.source.name: database.catalog for database in await self._databases.all(rights)}

    def tool_examples(self, rights: Rights) -> list[str]:
        return [tool.example for tool in allowed(self._tools, rights)]

    async def suggest(self, rights: Rights) -> list[str]:
        """Questions about this chat's own data that need no model."""
        return [
            question for database in await self._databases.all(rights) for question in suggestions(database)
        ]


def _dated(plan: Plan, database: Database) -> Plan:
    """With dates in place of a phrase, such as "today", that has since come to mean another time."""
    if not any(window.phrase for window in plan.windows):
        return plan
    current = [(w.start, w.end) for w in database.read(plan.request).windows]
    windows = tuple(
        w
        if (w.start, w.end) in current
        else w.model_copy(update={"phrase": f"({period_text(w, database.now)})"})
        for w in plan.windows
    )
    return plan.model_copy(update={"windows": windows})


async def _boundary(work: Awaitable[Answer]) -> Answer:
    started = time.perf_counter()
    try:
        answer = await work
    except (RefusedError, QueryError) as error:
        answer = Answer(Status.REFUSED, str(error))
    except RowcallError as error:
        answer = Answer(Status.ERROR, str(error))
    except Exception:
        log.exception("Could not answer a question.")
        answer = Answer(Status.ERROR, "Something went wrong on my side; the log has the cause.")
    return replace(answer, ms=round((time.perf_counter() - started) * 1000, 1))
