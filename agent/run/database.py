"""A source as one chat sees it at one moment."""

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import datetime

from agent.answer import Result
from agent.cache.results import dump_result, load_result
from agent.cache.store import Cache
from agent.plan.plan import Plan
from agent.plan.spelling import literal, quote, table_name
from agent.question import Rights
from agent.read.lexicon import Lexicon
from agent.read.reading import Reading, read
from agent.run.clocks import Zones
from agent.run.parameters import bind
from agent.sources.catalog import Catalog, Column
from agent.sources.source import Source

RESULT_TTL_S = 60
TIES_SHOWN = 9


@dataclass(frozen=True)
class Fetched:
    sql: str
    result: Result
    tied: int = 0  # how many of the last rows are past the limit, but rank level with the row at it
    age_s: int | None = None  # if it came from the cache


@dataclass(frozen=True, eq=False)
class Database:
    source: Source
    rights: Rights
    lexicon: Lexicon
    zones: Zones
    now: datetime

    @property
    def catalog(self) -> Catalog:
        return self.lexicon.catalog

    def read(self, question: str) -> Reading:
        return read(question, self.lexicon, self.now)

    def bind(self, plan: Plan) -> str:
        return bind(plan.sql, plan.windows, self.catalog, self.zones, self.now)

    def key(self, kind: str, *parts: object) -> str:
        """A cache key that no other source, schema, zone or set of rights can share."""
        options = self.source.options
        scope = (self.source.name, options.url.get_secret_value(), options, self.catalog.version)
        return f"{kind}:" + hashlib.sha256(repr((scope, self.rights, self.zones, parts)).encode()).hexdigest()

    async def run(self, sql: str, max_rows: int | None = None) -> Result:
        return await self.source.run(sql, self.rights, max_rows)

    async def has_row(self, column: Column, clauses: str, *more: Column | str) -> bool:
        """Of the column's table. In `clauses`, {0} is the column, and {1} onward are the others."""
        dialect = self.catalog.dialect
        parts = (
            literal(p, dialect) if isinstance(p, str) else quote(p.name, dialect) for p in (column, *more)
        )
        clauses = clauses.format(*parts)
        table = table_name(self.catalog.tables[column.table], dialect)
        return bool((await self.run(f"SELECT 1 FROM {table} {clauses} LIMIT 1")).rows)

    async def fetch(self, plan: Plan, cache: Cache, fresh: bool) -> Fetched:
        # To the minute, or a window that ends now would never be asked for twice.
        bounds = [int(b.timestamp() // 60) if b else None for w in plan.windows for b in (w.start, w.end)]
        key = self.key("result", plan.sql, bounds, self.now.date(), self.source.limits)
        if not fresh and (stored := await cache.get(key)):
            fetched_at, sql, rows, tied = json.loads(stored)
            return Fetched(sql, load_result(rows), tied, max(0, int(self.now.timestamp() - fetched_at)))
        fetched = await self.fetch_fresh(plan)
        entry = [self.now.timestamp(), fetched.sql, dump_result(fetched.result), fetched.tied]
        await cache.set(key, json.dumps(entry), RESULT_TTL_S)
        return fetched

    async def fetch_fresh(self, plan: Plan, max_rows: int | None = None) -> Fetched:
        sql = self.bind(plan)
        if plan.ranked_by is None:
            return Fetched(sql, await self.run(sql, max_rows))
        # A few rows more than were asked for show whether the cut falls in a tie.
        body, _, limit = sql.rpartition(" ")
        result = await self.run(f"{body} {int(limit) + TIES_SHOWN}", max_rows)
        kept, spare = result.rows[: int(limit)], result.rows[int(limit) :]
        tied = [row for row in spare if row[plan.ranked_by] == kept[-1][plan.ranked_by] and row != kept[-1]]
        return Fetched(
            sql, replace(result, rows=(*kept, *tied), truncated=result.truncated and not spare), len(tied)
        )
