"""One question's way: read it, find the first plan that applies, and answer from that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import compress

from agent.answer import Answer, Route, Status
from agent.cache.conversations import Turn
from agent.cache.plans import Plans, wording
from agent.cache.shared_work import SharedWork
from agent.cache.store import Cache
from agent.check.extent import stale_note
from agent.check.review import objection_to_direct
from agent.check.rewrite import lost_in_rewrite
from agent.check.terms import refuse_hidden
from agent.errors import QueryError, RefusedError, UnavailableError
from agent.explore.change import explain_change
from agent.explore.explorer import explore
from agent.explore.options import ExploreOptions
from agent.explore.why import asks_why, readings_of
from agent.plan.direct.route import direct_plans
from agent.plan.follow_up import in_its_time, leans_on_context, may_be_whole, write_out
from agent.plan.model.calls import Calls
from agent.plan.model.intent import Intent, intent
from agent.plan.model.schema import relevance
from agent.plan.model.writer import Writer
from agent.plan.plan import Plan
from agent.plan.saved import broken, saved_plan
from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.run.database import Database
from agent.tools.tool import Tool
from agent.word.answers import answered, declined
from agent.word.choices import choice_among
from agent.word.reading import outline
from agent.word.remarks import needs_a_model, small_talk, unclear_date

Readings = dict[Database, Reading]
_FIGURES = (Cue.COUNT, Cue.HOW_MUCH, Cue.AVG, Cue.SHARE)  # never small talk, whatever a model says
_NOT_ONE_FIGURE = (
    "I'm not sure what to compare. Name one figure and one period that has begun,"
    ' like "why did orders drop last week?".'
)
_LINKED_AT_ALL = 30
_CLEARLY_LINKED = 150  # as much as one table, named outright
_LARGE_SCHEMA = 24  # tables; the SQL model is shown no more than this


@dataclass
class Pipeline:
    databases: list[Database]
    history: list[Turn]
    cache: Cache
    plans: Plans
    shared: SharedWork
    calls: Calls | None
    fresh: bool
    tools: Sequence[Tool] = ()
    exploring: ExploreOptions | None = None
    hidden_terms: Sequence[str] = ()
    unread: Sequence[str] = ()  # allowed sources that have been down since the start
    request: str = ""  # the standalone question, once it is known

    async def answer(self, said: str) -> Answer:
        readings = self._read(said)
        first = next(iter(readings.values()))
        if doubt := unclear_date(first):
            return doubt
        last = next((turn for turn in reversed(self.history) if not turn.is_small_talk), None)
        standalone = not last or await self._stands_alone(readings, last.request or last.said)
        if last and not standalone:
            readings = self._read(in_its_time(first, self.databases[0].read(last.request)))
            answer = await self._follow_up(readings, last)
        else:
            answer = await self._without_a_model(readings)
        if answer:
            return answer
        self.request = said if first.links and standalone else ""
        if self.calls is None:
            answer = needs_a_model(first)
            return self._source_is_down() if self.unread and answer.status is Status.UNSURE else answer
        try:
            return await self._with_models(readings, standalone, self.calls)
        except UnavailableError as error:
            return needs_a_model(first, str(error))

    async def dig_deeper(self, question: str) -> Answer:
        if not (self.calls and self.exploring):
            raise RefusedError("Digging deeper is off: it takes a model, and [explore] in the settings.")
        if self.unread:
            return self._source_is_down()
        readings = self._read(question)
        database = max(readings, key=lambda database: sum(relevance(readings[database]).values()))
        return await explore(readings[database], database, self.calls, self.exploring, deeper=True)

    async def _stands_alone(self, readings: Readings, previous: str) -> bool:
        """What was saved is a whole question, however it is worded."""
        if not all(leans_on_context(reading, previous) for reading in readings.values()):
            return True
        return any([await saved_plan(reading, database) for database, reading in readings.items()])

    async def _follow_up(self, readings: Readings, last: Turn) -> Answer | None:
        written = (write_out(readings[db], db.read(last.request)) for db in readings if last.request)
        if whole := next(filter(None, written), None):
            return await self._without_a_model(self._read(whole))
        if all(may_be_whole(reading, last.request or last.said) for reading in readings.values()):
            return await self._without_a_model(readings)
        return None

    def _read(self, text: str) -> Readings:
        readings = {database: database.read(text) for database in self.databases}
        for reading in readings.values():
            try:
                refuse_hidden(reading, self.hidden_terms)
            except RefusedError:
                if self.unread:  # the term may be of that source
                    raise UnavailableError(self._source_is_down().text) from None
                raise
        return readings

    def _source_is_down(self) -> Answer:
        names = " or ".join(self.unread)
        return Answer(Status.UNSURE, f"I'm not sure: the answer may be in {names}, which I can't reach.")

    async def _without_a_model(self, readings: Readings) -> Answer | None:
        self.request = next(iter(readings.values())).text
        for database, reading in readings.items():
            if plan := await saved_plan(reading, database):
                try:
                    return await self._run(plan, database, Route.SAVED)
                except QueryError as error:
                    raise broken(str(error), database) from None
        for database, reading in readings.items():
            if plan := await self.plans.find(reading, database):
                try:
                    return await self._run(plan, database, Route.CACHED)
                except QueryError:
                    await self.plans.forget(reading, database)
        if not self.unread and (change := await explain_change(self.request, self.databases)):
            return change
        return await self._directly(readings)

    async def _directly(self, readings: Readings) -> Answer | None:
        """Or which of several readings is meant, if their rows differ."""
        options = [(plan, db) for db, reading in readings.items() for plan in direct_plans(reading, db)]
        try:
            answers = [await self._run_direct(plan, db, readings[db]) for plan, db in options]
        except QueryError:
            return None
        is_stored = [answer.status is not Status.DECLINED or answer.plan for answer in answers]
        if any(is_stored):  # a reading by a name that nobody has is no choice
            options, answers = list(compress(options, is_stored)), list(compress(answers, is_stored))
        if answers and self.unread:
            named = {
                f"{self.request} ({p.source}: {outline(p.sql, db.catalog)})": (p, db) for p, db in options
            }
            text = f"{self._source_is_down().text} Do you mean another source?"
            choices, options = Answer(Status.CLARIFY, text, choices=tuple(named)), list(named.values())
        elif len({repr(answer.result.rows) for answer in answers}) > 1:
            choices = choice_among(self.request, options)
        else:  # readings that agree need no choice
            return answers[0] if answers else None
        for text, (plan, database) in zip(choices.choices, options, strict=True):
            await self.plans.offer(plan, database.read(text), database)
        return choices

    async def _run_direct(self, plan: Plan, database: Database, reading: Reading) -> Answer:
        if objection := await objection_to_direct(plan, database):
            return objection
        notes = [f'"{typed}" read as "{word}"' for typed, word in reading.corrections.items()]
        return await self._run(plan, database, Route.DIRECT, notes)

    async def _run(
        self, plan: Plan, database: Database, route: Route, notes: list[str] | None = None
    ) -> Answer:
        fetched = await database.fetch(plan, self.cache, self.fresh)
        notes = (notes or []) + [f"from {plan.source}"] * (len(self.databases) + len(self.unread) > 1)
        if stale := await stale_note(plan, fetched.result, database, None if self.fresh else self.cache):
            notes.append(stale)
        return answered(plan, fetched, database, route, notes)

    async def _with_models(self, readings: Readings, standalone: bool, calls: Calls) -> Answer:
        scores = {database: sum(relevance(reading).values()) for database, reading in readings.items()}
        database, *rivals = sorted(scores, key=lambda database: -scores[database])
        own_words = readings[database]
        is_linked = scores[database] >= (_LINKED_AT_ALL if own_words.asks else _CLEARLY_LINKED)
        is_clear = is_linked and all(scores[rival] < scores[database] for rival in rivals)
        if standalone and is_clear and not self.tools:  # a table's name may be a service's too
            return await self._write(own_words, database, calls)
        self.request = ""
        calls.progress("Reading your message")
        sources = [database.source for database in self.databases]
        key = database.key("intent", own_words.text, self.history, [source.name for source in sources])
        wanted = await self.shared.run(
            key, partial(intent, own_words.text, self.history, sources, self.tools, calls)
        )
        if answer := await ask_tool(wanted, own_words.text, standalone, self.tools, database.now, calls):
            return answer
        if wanted.kind == "other" or (wanted.kind == "chat" and own_words.has(*_FIGURES)):
            return self._source_is_down() if self.unread else declined(own_words)
        if wanted.kind != "data":
            return small_talk(wanted.text, own_words, asks_back=wanted.kind == "unclear")
        database = next((db for db in self.databases if db.source.name == wanted.source), database)
        own_words = readings[database]
        if standalone:  # a rewrite could only lose something
            return await self._write(own_words, database, calls)
        rewrite = self._read(wanted.text)[database]
        earlier = [database.read(turn.request) for turn in self.history]
        if lost := lost_in_rewrite(own_words, rewrite, earlier):
            return Answer(
                Status.UNSURE, f"I lost track of {lost}. Please ask the whole question in one message."
            )
        answer = await self._without_a_model({database: rewrite}) or await self._write(
            rewrite, database, calls
        )
        return replace(answer, reading=answer.reading and f'"{rewrite.text}": {answer.reading}')

    async def _write(self, reading: Reading, database: Database, calls: Calls) -> Answer:
        self.request = reading.text
        if self.unread and database.source.name.lower() not in re.findall(r"[\w-]+", reading.text.lower()):
            return self._source_is_down()
        is_lost = len(database.catalog.tables) > _LARGE_SCHEMA and not relevance(reading)
        if self.exploring and (is_lost or asks_why(reading.text)):
            return await explore(reading, database, calls, self.exploring, deeper=False)
        if readings_of(reading.text):  # one query's rows would pass for the reason
            return Answer(Status.UNSURE, _NOT_ONE_FIGURE)

        async def write() -> Answer:
            run = partial(self._run, database=database, route=Route.MODEL)
            answer = await Writer(reading, database, calls, run).answer()
            if answer.status is Status.ANSWERED and answer.plan:
                await self.plans.keep(answer.plan.sql, reading, database)
            return answer

        return await self.shared.run(database.key("write", wording(reading, any_window=False)), write)


async def ask_tool(
    wanted: Intent, said: str, standalone: bool, tools: Sequence[Tool], now: datetime, calls: Calls
) -> Answer | None:
    """None unless the chat model chose a tool. Its rewording of a follow-up is shown, being unchecked."""
    tool = next((tool for tool in tools if tool.name == wanted.source), None)
    if not tool or wanted.kind != "data":
        return None
    if standalone or not wanted.text:
        return await tool.ask(said, now, calls)
    answer = await tool.ask(wanted.text, now, calls)
    return replace(answer, reading=answer.reading and f'"{wanted.text}": {answer.reading}')
