"""What was taught as TOML, in the glossary's own form, sorted so that git shows only real changes."""

from pathlib import Path

import tomli_w
from pydantic import ValidationError

from agent.agent import Agent
from agent.errors import RowcallError
from agent.options import Options
from agent.plan.saved import Saved
from agent.question import Rights
from agent.read.glossary import Glossary, Term
from bot.settings.load import read_toml
from bot.teaching.lessons import Lesson, as_glossary


class Contents(Options):
    synonyms: dict[str, str] = {}  # noqa: RUF012
    filters: dict[str, Term] = {}  # noqa: RUF012
    measures: dict[str, Term] = {}  # noqa: RUF012
    examples: tuple[Saved, ...] = ()


def as_toml(taught: Glossary) -> str:
    contents = Contents(
        synonyms=dict(sorted(taught.synonyms.items())),
        filters=dict(sorted(taught.filters.items())),
        measures=dict(sorted(taught.measures.items())),
        examples=sorted(taught.examples, key=lambda example: (example.question, example.sql)),  # type: ignore[arg-type]
    )
    return tomli_w.dumps(contents.model_dump(exclude_defaults=True), multiline_strings=True)


async def read_lessons(file: Path, agent: Agent) -> list[Lesson]:
    """Each is checked against the data. Raises at the first that doesn't fit."""
    try:
        contents = Contents.model_validate(read_toml(file, "Check the path."))
    except ValidationError as error:
        mistake = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in mistake["loc"])
        raise RowcallError(
            f"{file} is wrong at `{place}` ({mistake['msg'].lower()}): docs/teaching.md shows its form."
        ) from None
    lessons = [
        *(Lesson(kind="synonyms", name=n, meaning=m, by="import") for n, m in contents.synonyms.items()),
        *(Lesson(kind="filters", name=n, meaning=m, by="import") for n, m in contents.filters.items()),
        *(Lesson(kind="measures", name=n, meaning=m, by="import") for n, m in contents.measures.items()),
    ]
    if faults := await agent.teaching.faults(as_glossary(lessons)):
        raise RowcallError(f"Nothing was imported. Correct {faults[0].removeprefix('glossary.')}")
    for example in contents.examples:
        try:
            # Its terms may be among those in the file, which are not in force yet.
            if faults := await agent.teaching.faults(
                Glossary(examples=(example.model_copy(update={"terms": {}}),))
            ):
                raise RowcallError(faults[0])
            saved = await agent.teaching.approve(example, Rights(), example.ranked_by)
        except RowcallError as error:
            raise RowcallError(f'Nothing was imported. Correct "{example.question}": {error}') from None
        saved = saved.model_copy(update={"terms": example.terms})
        lessons.append(Lesson(kind="examples", name=saved.question, meaning=saved, by="import"))
    return lessons
