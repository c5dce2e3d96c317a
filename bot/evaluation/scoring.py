"""Ask each question, and judge its answer."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from agent.agent import Agent
from agent.answer import Answer, Result, Status
from agent.errors import RowcallError
from agent.question import Question, Rights
from bot.evaluation.cases import Case
from bot.evaluation.matching import matches

Verdict = Literal["right", "wrong", "withheld"]


@dataclass(frozen=True)
class Outcome:
    case: Case
    answer: Answer
    verdict: Verdict
    gold: Result | None = None  # of the first gold query


@dataclass(frozen=True)
class Score:
    answerable: int
    right: int
    wrong: int
    withheld: int

    @property
    def right_percent(self) -> float:
        """Of the questions that have an answer."""
        return 100 * self.right / max(self.answerable, 1)

    @property
    def wrong_percent(self) -> float:
        """Of the answers given."""
        return 100 * self.wrong / max(self.right + self.wrong, 1)


def score(outcomes: list[Outcome]) -> Score:
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    answerable = sum(bool(outcome.case.gold) for outcome in outcomes)
    return Score(answerable, verdicts["right"], verdicts["wrong"], verdicts["withheld"])


async def gold_results(case: Case, agent: Agent, source: str | None) -> list[Result]:
    answers = [await agent.run_sql(sql, source=source) for sql in case.gold]
    for answer in answers:
        if answer.status is not Status.ANSWERED:
            raise RowcallError(f"The gold query on line {case.line} failed: {answer.text}")
        if answer.result.truncated:
            raise RowcallError(f"The gold query on line {case.line} is cut short: raise --max-rows.")
    return [answer.result for answer in answers]


async def judge(case: Case, agent: Agent, source: str | None) -> Outcome:
    golds = await gold_results(case, agent, source)  # before and after, since "the last hour" moves on
    rights = Rights(sources=(source,) if source else None)
    answer = await agent.answer(Question(case.question, rights, conversation=case.conversation, fresh=True))
    if answer.status is Status.ERROR:
        raise RowcallError(answer.text)
    if answer.status is not Status.ANSWERED:
        return Outcome(case, answer, "withheld")
    is_right = is_among(answer.result, golds, case) or is_among(
        answer.result, await gold_results(case, agent, source), case
    )
    return Outcome(case, answer, "right" if is_right else "wrong", next(iter(golds), None))


def is_among(result: Result, golds: list[Result], case: Case) -> bool:
    return any(matches(result.rows, gold.rows, prefix=case.prefix) for gold in golds)
