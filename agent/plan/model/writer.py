"""The SQL model's part: write a query, and repair it while the guard, the checks or the database object."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent.answer import Answer, Route, Status
from agent.check.confidence import Confidence, confidence, weak_signs
from agent.check.review import review
from agent.errors import QueryError, RefusedError
from agent.models.messages import Completion, Message
from agent.plan.mend import mend
from agent.plan.model.calls import Calls
from agent.plan.model.prompt import CANNOT, MAX_REPLY_TOKENS, QUERY_TOOL, build_prompt
from agent.plan.plan import Plan
from agent.read.reading import Reading
from agent.run.database import Database
from agent.word.answers import declined, withheld

REPAIRS = 1


@dataclass(frozen=True)
class Writer:
    reading: Reading
    database: Database
    calls: Calls
    run: Callable[[Plan], Awaitable[Answer]]

    async def answer(self) -> Answer:
        models = self.calls.models
        prompt = await build_prompt(
            self.reading, self.database, models.options.context_tokens, await models.uses_tools("sql")
        )
        self.calls.progress("Writing a query")
        return self._vote([await self._attempt(prompt, sample) for sample in range(models.options.samples)])

    async def _attempt(self, messages: list[Message], sample: int) -> Answer:
        guess = withheld(["The model wrote no query."], None, self.database, Route.MODEL)
        tried: set[str] = set()
        for _ in range(1 + REPAIRS):
            reply = await self.calls.complete(
                "sql", messages, max_tokens=MAX_REPLY_TOKENS, tool=QUERY_TOOL, sample=sample
            )
            written = _query_in(reply)
            if written.upper().startswith(CANNOT):
                return guess if tried else declined(self.reading)
            if not reply.complete or written in tried:
                break
            level = confidence(reply)
            # A model that hesitates over a repair is writing to please the checks.
            answer, objections = await self._try(written, Confidence.LOST if level and tried else level)
            tried.add(written)
            if not objections:
                return answer
            guess = answer if answer.plan or not guess.plan else guess
            if level >= Confidence.SHAKY:
                break
            self.calls.progress("Repairing the query")
            correction = Message("user", f"{' '.join(objections)} Correct the query.")
            messages = [*messages, Message("assistant", written), correction]
        return guess

    async def _try(self, written: str, level: Confidence) -> tuple[Answer, list[str]]:
        """The answer as it stands, and what a repair could put right."""
        database, reading = self.database, self.reading
        plan = Plan.of(mend(written, database.lexicon), reading, database.source.name)
        try:
            await database.source.guard(database.bind(plan), database.rights)
            found = await review(plan.sql, reading, database)
            if found.faults:
                return withheld(found.faults, plan, database, Route.MODEL), found.faults
            answer = await self.run(plan)
        except (QueryError, RefusedError) as error:
            return withheld([str(error)], None, database, Route.MODEL), [str(error)]
        doubts = [*found.qualms, *weak_signs(plan.sql, reading, answer.result)] if level else []
        doubts += ["The model was mostly guessing."] * (level is Confidence.LOST)
        return withheld(doubts, plan, database, Route.MODEL) if doubts else answer, []

    def _vote(self, answers: list[Answer]) -> Answer:
        """More than half of the samples must give the same rows."""
        camps: dict[tuple[str, ...], list[Answer]] = defaultdict(list)
        for answer in answers:
            if answer.status is Status.ANSWERED:
                camps[tuple(sorted(map(repr, answer.result.rows)))].append(answer)
        largest = max(camps.values(), key=len, default=answers[:1])
        if not camps or 2 * len(largest) > len(answers):
            return largest[0]
        doubt = f"Only {len(largest)} of {len(answers)} tries agree."
        return withheld([doubt], largest[0].plan, self.database, Route.MODEL)


def _query_in(reply: Completion) -> str:
    return str((reply.arguments or {}).get("sql") or reply.text).strip().rstrip("; \n")
