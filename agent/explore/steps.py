"""What an exploring model can do. Each step gives the text that it reads next."""

from dataclasses import dataclass, field

from agent.answer import Result
from agent.check.review import unsound
from agent.errors import QueryError
from agent.models.messages import as_lines
from agent.plan.mend import mend
from agent.plan.model.schema import relevance
from agent.plan.parsed import parse
from agent.plan.plan import Plan, windows_used
from agent.plan.spelling import quote, table_name
from agent.read.reading import Reading
from agent.read.window import Window
from agent.run.database import Database

SAMPLE_ROWS = 3
MOST_ROWS = 20
_MOST_COLUMNS = 40
_LONGEST_CELL = 40


@dataclass(frozen=True)
class Finding:
    plan: Plan
    sql: str
    result: Result


@dataclass
class Steps:
    reading: Reading
    database: Database
    windows: tuple[Window, ...]
    findings: list[Finding] = field(default_factory=list)

    async def tables(self, word: str) -> str:
        """Those with the word in their own or a column's name, or else all; the likeliest first."""
        every, scores = list(self.database.catalog.tables.values()), relevance(self.reading)
        matching = [
            t for t in every if word.lower() in " ".join([t.key, *(c.name for c in t.columns)]).lower()
        ]
        ranked = sorted(matching or every, key=lambda table: (-scores[table.key], -table.rows))
        return f"{len(ranked)} tables: " + ", ".join(table.key for table in ranked)

    async def describe(self, name: str) -> str:
        catalog, paths = self.database.catalog, self.database.lexicon.paths
        if not (table := catalog.table_at(name.strip('"`'))):
            raise QueryError(f"There is no table {name}.")
        columns = table.columns[:_MOST_COLUMNS]
        names = [quote(column.name, catalog.dialect) for column in columns]
        written = [
            f"{name} REFERENCES {join.parent}"
            if (join := paths.reference(table.key, column.name))
            else f"{name} {column.type}"
            for name, column in zip(names, columns, strict=True)
        ]
        source = table_name(table, catalog.dialect)
        sample = await self.database.run(f"SELECT {', '.join(names)} FROM {source} LIMIT {SAMPLE_ROWS}")
        return f"{source} ({', '.join(written)})\nSample rows:\n{as_lines(sample.rows, _LONGEST_CELL)}"

    async def query(self, written: str) -> str:
        """Checked for all that is wrong whatever the question, since a step need not answer that."""
        database = self.database
        sql = mend(written.rstrip("; \n"), database.lexicon)
        windows = windows_used(sql, self.windows)
        plan = Plan(source=database.source.name, sql=sql, request=self.reading.text, windows=windows)
        bound = database.bind(plan)
        await database.source.guard(bound, database.rights)
        parsed = parse(sql, database.catalog)
        faults = await unsound(parsed, self.reading, database) if parsed.tables else ["It reads no table."]
        if faults:
            raise QueryError(" ".join(faults))
        result = await database.run(bound, MOST_ROWS)
        self.findings.append(Finding(plan, bound, result))
        cut = "\n(more rows were cut)" * result.truncated
        return as_lines((result.columns, *result.rows), _LONGEST_CELL) + cut
