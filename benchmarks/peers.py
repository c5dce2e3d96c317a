"""rowcall beside Vanna and the plain three-call recipe: one server, one model, the same questions.

    uv run --with vanna==2.0.2 --with ollama python -m benchmarks.peers QUESTIONS --model smollm2-1.7b

Each system takes a database's questions in turn, so that it has the server's prefix cache to itself.
The peers' queries run through rowcall's guard, which costs them a millisecond.
"""

import argparse
import asyncio
import time
from collections import defaultdict
from statistics import median

from vanna.legacy.ollama import Ollama

from agent.agent import Agent
from agent.answer import Answer, Status
from agent.models.client import Models
from agent.models.messages import Message
from agent.models.options import ModelOptions
from agent.plan.model.prompt import MAX_REPLY_TOKENS
from agent.plan.spelling import quote
from agent.question import Question, Rights
from agent.sources.catalog import Catalog
from benchmarks.suite import arguments, parts, summary
from bot.evaluation.scoring import Outcome, gold_results, is_among

DIALECTS = {"postgres": "PostgreSQL", "sqlite": "SQLite"}


def ddl(catalog: Catalog) -> list[str]:
    statements = []
    for table in catalog.tables.values():
        parts = [f"{quote(column.name, catalog.dialect)} {column.type}" for column in table.columns]
        parts += [
            f"FOREIGN KEY ({', '.join(join.child_columns)}) REFERENCES {join.parent}"
            for join in catalog.joins
            if join.child == table.key and join.declared
        ]
        statements.append(f"CREATE TABLE {quote(table.name, catalog.dialect)} ({', '.join(parts)});")
    return statements


class Vanna(Ollama):
    """Its vector store would return every table of a small schema, so it is simply given them all."""

    def __init__(self, catalog: Catalog, agent: Agent, options: ModelOptions) -> None:
        sampling = {"num_ctx": options.context_tokens, "temperature": 0, "num_predict": MAX_REPLY_TOKENS}
        server = {"ollama_host": options.host, "ollama_timeout": options.timeout_s}
        super().__init__({"model": options.sql, "options": sampling, **server})
        self.config, self.static_documentation, self.language, self.max_tokens = None, "", None, 14_000
        self.dialect = DIALECTS[catalog.dialect]
        self._ddl, self._agent = ddl(catalog), agent

    async def answer(self, question: Question) -> Answer:
        return await self._agent.run_sql(self.generate_sql(question.text))

    def get_related_ddl(self, *_, **__):
        return self._ddl

    def _nothing(self, *_, **__):
        return []

    log = generate_embedding = get_similar_question_sql = get_related_documentation = _nothing
    add_question_sql = add_ddl = add_documentation = get_training_data = remove_training_data = _nothing


class Recipe:
    """One call for the intent, one for the SQL (again after an error), and one for the wording."""

    def __init__(self, catalog: Catalog, agent: Agent, models: Models) -> None:
        tables = (f"{t.name}({', '.join(c.name for c in t.columns)})" for t in catalog.tables.values())
        self._schema = f"Reply with one {DIALECTS[catalog.dialect]} query. Tables:\n" + "\n".join(tables)
        self._agent, self._models = agent, models

    async def answer(self, question: Question) -> Answer:
        await self._call(
            "chat", "Is this small talk or a question for a database? Restate it.", question.text
        )
        sql = await self._call("sql", self._schema, question.text)
        answer = await self._agent.run_sql(sql)
        if answer.status is not Status.ANSWERED:
            retry = f"{question.text}\nThis query failed: {sql}\n{answer.text}"
            answer = await self._agent.run_sql(await self._call("sql", self._schema, retry))
        outcome = answer.result.rows[:20] if answer.status is Status.ANSWERED else answer.text
        await self._call(
            "chat", "Answer the question from the result, briefly.", f"{question.text}\n{outcome}"
        )
        return answer

    async def _call(self, role, system: str, user: str) -> str:
        messages = [Message("system", system), Message("user", user)]
        limit = MAX_REPLY_TOKENS if role == "sql" else 150
        return (await self._models.complete(role, messages, user="", max_tokens=limit, progress=len)).text


async def measure(arguments: argparse.Namespace) -> None:
    options = ModelOptions(chat=arguments.model, sql=arguments.model, timeout_s=900)
    models = Models(options)
    await models.warm()
    outcomes, seconds = defaultdict(list), defaultdict(list)
    async for part in parts(arguments.questions, arguments.every):
        plain, catalog = part.agent(), await part.source.catalog(Rights())
        cases = [case for case in part.cases if case.gold]
        if arguments.model_only:
            cases = [c for c in cases if (await plain.answer(Question(c.question))).status is Status.UNSURE]
        systems = {
            "rowcall": part.agent(models),
            "recipe": Recipe(catalog, plain, models),
            "Vanna": Vanna(catalog, plain, options),
        }
        for name, system in systems.items():
            for case in cases:
                started = time.perf_counter()
                answer = await system.answer(Question(case.question))
                seconds[name].append(time.perf_counter() - started)
                is_right = is_among(answer.result, await gold_results(case, plain, None), case)
                verdict = (
                    "withheld" if answer.status is not Status.ANSWERED else "right" if is_right else "wrong"
                )
                outcomes[name].append(Outcome(case, answer, verdict))
                print(f"{name} {seconds[name][-1]:.1f} s {verdict}: {case.question}", flush=True)
    for name, times in seconds.items():
        ratio = median(times) / median(seconds["recipe"])
        print(f"{name}: median {median(times):.2f} s, {ratio:.2f} of the recipe's; {summary(outcomes[name])}")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument(
        "--model-only", action="store_true", help="leave out what rowcall answers with no model"
    )
    asyncio.run(measure(parser.parse_args()))
