"""Whether terms and examples, written or taught, fit the data."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from agent.check.glossary import glossary_faults
from agent.errors import RefusedError, RowcallError, UnavailableError
from agent.plan.saved import Saved, approve, fault_of, saved_as
from agent.question import Rights, require_a_question
from agent.read.glossary import Example, Glossary
from agent.run.databases import Databases


@dataclass(frozen=True)
class Teaching:
    databases: Databases
    sources: Sequence[str]
    tools: Sequence[str]

    async def approve(self, example: Example, rights: Rights, ranked_by: int | None = None) -> Saved:
        """Ready to be kept. Raises if it is not fit for that."""
        require_a_question(example.question)
        if example.source in self.tools:
            raise RefusedError("Only a question for a database can be saved.")
        return await approve(example, ranked_by, await self.databases.one(example.source, rights))

    async def saved_as(self, question: str, source: str | None) -> list[Example]:
        if source in self.tools:
            return []
        database = await self.databases.one(source, Rights())
        return list(saved_as(database.read(question), database))

    async def faults(self, glossary: Glossary, rights: Rights = Rights()) -> list[str]:
        """Why any of these terms and examples don't fit the data."""
        databases = await self.databases.all(rights)
        faults = await glossary_faults(glossary.model_copy(update={"examples": ()}), databases)
        for example in glossary.examples:
            database = await self.databases.one(example.source, rights)
            if fault := await fault_of(example, database.read(example.question), database):
                faults.append(fault)
        return faults

    async def check_glossary(self, glossary: Glossary) -> None:
        """Raise if an entry names what no source holds. While a source is down, that can't be told."""
        with suppress(UnavailableError):
            databases = [await self.databases.one(source, Rights()) for source in self.sources]
            if faults := await glossary_faults(glossary, databases):
                raise RowcallError(f"Correct the setting {faults[0]}")
