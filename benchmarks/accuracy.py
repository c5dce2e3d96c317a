"""Right, wrong and withheld on a question set.

python -m benchmarks.accuracy benchmarks/sets/questions/fresh-a.jsonl [--model smollm2-1.7b]
"""

import argparse
import asyncio
from statistics import median

from agent.models.client import Models
from agent.models.options import ModelOptions
from benchmarks.suite import arguments, parts, summary
from bot.evaluation.scoring import judge


async def measure(options: argparse.Namespace) -> None:
    models = options.model and Models(ModelOptions(chat=options.model, sql=options.model, timeout_s=900))
    outcomes = []
    async for part in parts(options.questions, options.every):
        agent = part.agent(models)
        outcomes += [await judge(case, agent, None) for case in part.cases]
    times = [outcome.answer.ms for outcome in outcomes if outcome.verdict != "withheld"]
    print(f"{summary(outcomes)}, median {median(times or [0]):.0f} ms")
    for route in sorted({outcome.answer.route for outcome in outcomes if outcome.answer.route}):
        print(f"  {route}: {summary([outcome for outcome in outcomes if outcome.answer.route is route])}")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--model", help="for both roles; without it, no model is used")
    asyncio.run(measure(parser.parse_args()))
