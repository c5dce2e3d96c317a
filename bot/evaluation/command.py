"""The body of `rowcall eval`."""

from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from adapters.values import as_cell, printable
from agent.answer import Result
from agent.errors import RowcallError
from bot.evaluation.cases import Case, read_cases
from bot.evaluation.scoring import Outcome, gold_results, judge, score
from bot.settings.model import Settings
from bot.wiring import open_services

BELOW_THRESHOLD = 3


async def evaluate(
    settings: Settings, file: Path, *, use_models: bool, min_right: float, max_wrong: float
) -> int:
    cases = read_cases(file)
    # With no Redis, so that no plan from an earlier run or another prompt is scored.
    async with open_services(
        settings.model_copy(update={"redis_url": None}), use_models=use_models
    ) as services:
        if use_models and (problem := await services.models.problem()):
            raise RowcallError(f"{problem} Or score with --no-model.")
        for case in cases:  # a mistake in the file shouldn't turn up an hour in
            await gold_results(case, services.agent, _source(case, settings))
        errors = Console(stderr=True)
        asking = track(cases, "Asking", console=errors, transient=True, disable=not errors.is_terminal)
        outcomes = [await judge(case, services.agent, _source(case, settings)) for case in asking]
    _report(outcomes)
    total = score(outcomes)
    if total.right_percent >= min_right and total.wrong_percent <= max_wrong:
        return 0
    missed = f"--min-right {min_right:g}" if total.right_percent < min_right else f"--max-wrong {max_wrong:g}"
    errors.print(f"That misses the threshold of {missed}.")
    return BELOW_THRESHOLD


def _source(case: Case, settings: Settings) -> str | None:
    return case.db if len(settings.sources) > 1 else None


def _report(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        case, answer = outcome.case, outcome.answer
        if outcome.verdict == "wrong":
            rows = f"  It gave: {_first_row(answer.result)}\n  Expected: {_first_row(outcome.gold)}"
            print(printable(f"Wrong, line {case.line}: {case.question}\n  {answer.sql}\n{rows}\n"))
        elif outcome.verdict == "withheld" and case.gold:
            print(printable(f"Withheld, line {case.line}: {case.question}\n  {answer.text}\n"))
    table = Table("category", box=None, pad_edge=False)
    for heading in ("right", "wrong", "withheld"):
        table.add_column(heading, justify="right")
    for category in sorted({outcome.case.category for outcome in outcomes}):
        part = score([outcome for outcome in outcomes if outcome.case.category == category])
        table.add_row(Text(printable(category)), *map(str, (part.right, part.wrong, part.withheld)))
    Console().print(table)
    total = score(outcomes)
    print(
        f"\nRight: {total.right} of {total.answerable} answerable ({total.right_percent:.1f}%). "
        f"Wrong: {total.wrong} of {total.right + total.wrong} given ({total.wrong_percent:.1f}%)."
    )


def _first_row(result: Result | None) -> str:
    if result is None or not result.rows:
        return "no rows" if result else "no answer"
    return f"{', '.join(map(as_cell, result.rows[0])):.200} (row 1 of {len(result.rows)})"
