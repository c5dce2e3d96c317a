"""Do the checks pass right queries, and catch wrong ones? Needs no model.

    python -m benchmarks.checks benchmarks/sets/questions/fresh-a.jsonl

gold: each gold query is mended and checked against its question.
replayed: the whole agent answers, with the gold query as the SQL model's reply.
planted: one fault is put into the gold query; only one that changes its rows counts.
"""

import argparse
import asyncio
from collections import Counter

from agent.agent import Agent
from agent.answer import Answer, Status
from agent.models.client import Models
from agent.models.messages import Completion
from agent.models.options import ModelOptions
from agent.question import Rights
from benchmarks.planting import FAULTS
from benchmarks.suite import arguments, parts, summary
from bot.evaluation.cases import Case
from bot.evaluation.scoring import Outcome, gold_results, is_among, judge


class Replay(Models):
    """A model that is always right."""

    case: Case

    async def uses_tools(self, role):
        return False

    async def complete(self, role, messages, **_):
        if role == "chat":
            return Completion("", {"kind": "data", "text": self.case.question})
        return Completion(self.case.gold[0])


async def check_gold(case: Case, agent: Agent) -> Outcome:
    answer = await agent.run_sql(case.gold[0], question=case.question)
    if answer.status is not Status.ANSWERED:
        return Outcome(case, answer, "withheld")
    is_right = is_among(answer.result, await gold_results(case, agent, None), case)
    return Outcome(case, answer, "right" if is_right else "wrong")


async def check_faulty(case: Case, variants, agent: Agent) -> Answer | None:
    """For the first variant that runs and gives other rows; None if there is none."""
    golds = await gold_results(case, agent, None)
    for sql in variants:
        plain = await agent.run_sql(sql)
        if plain.status is Status.ANSWERED and not is_among(plain.result, golds, case):
            return await agent.run_sql(sql, question=case.question)
    return None


async def measure(options: argparse.Namespace) -> None:
    golds, replays, planted, caught = [], [], Counter(), Counter()
    replay = Replay(ModelOptions())
    async for part in parts(options.questions, options.every):
        agent, catalog = part.agent(replay), await part.source.catalog(Rights())
        for replay.case in (case for case in part.cases if case.gold):
            case = replay.case
            golds.append(await check_gold(case, agent))
            replays.append(await judge(case, agent, None))
            for kind, plant in FAULTS.items() if golds[-1].verdict == "right" else ():
                if answer := await check_faulty(case, plant(case.gold[0], catalog), agent):
                    planted[kind] += 1
                    caught[kind] += answer.status is not Status.ANSWERED
                    if options.verbose and answer.status is Status.ANSWERED:
                        print(f"missed, {kind}: {case.question}\n  {answer.sql}")
    print(f"gold: {summary(golds)}\nreplayed: {summary(replays)}")
    print(f"  of which by the model: {summary([o for o in replays if o.answer.model_calls])}")
    print(
        f"planted: caught {caught.total()}/{planted.total()} ({100 * caught.total() / planted.total():.1f}%)"
    )
    for kind in FAULTS:
        print(f"  {kind}: {caught[kind]}/{planted[kind]}")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--verbose", action="store_true", help="name each fault that is missed")
    asyncio.run(measure(parser.parse_args()))
