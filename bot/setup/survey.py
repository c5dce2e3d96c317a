"""What the guard makes of a source. It reads the structure alone, and no row."""

from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from agent.errors import RowcallError
from agent.guard.access import Access
from agent.question import Rights, matches
from agent.sources.connect import driver_for
from agent.sources.options import Limits, SourceOptions
from agent.sources.schema import Relation


@dataclass(frozen=True)
class Survey:
    access: Access

    @property
    def summary(self) -> str:
        count = len(self.access.tables)
        return (
            f"{count:,} tables and views can be asked about."
            if count > 1
            else "One table can be asked about."
        )

    @property
    def hidden(self) -> list[str]:
        """As `table.column`."""
        readable = self.access.schema.lookup(self.access.tables)
        return [f"{relation.table.key}.{name}" for relation in readable for name in self.hidden_in(relation)]

    @property
    def left_out(self) -> dict[str, list[str]]:
        """The tables and views that may not be read, by the reason."""
        found: dict[str, list[str]] = {}
        for key, relation in self.access.schema.relations.items():
            if not relation.is_partition and key not in self.access.tables:
                reason = self.access.obstacle(relation) or "none of its columns may be seen"
                found.setdefault(reason, []).append(key)
        return found

    def idle_patterns(self, options: SourceOptions) -> Iterator[tuple[str, str]]:
        """Each that matches nothing, with its setting. A mistyped one leaves in view what it was to hide."""
        relations = [relation.table for relation in self.access.schema.relations.values()]
        tables = {name: table for table in relations for name in (table.key, f"{table.schema}.{table.name}")}
        columns = [(name, column.name) for name, table in tables.items() for column in table.columns]
        table_names = [*tables, *(table.name for table in relations)]
        column_names = {name for t, c in columns for name in (c, f"{t}.{c}", f"{tables[t].name}.{c}")}
        for setting in ("include", "exclude", "hide_columns", "show_columns"):
            for pattern in getattr(options, setting):
                if not matches((pattern,), *(column_names if "columns" in setting else table_names)):
                    yield setting, pattern

    def hidden_in(self, relation: Relation) -> list[str]:
        hidden = self.access.hidden_columns(relation)
        return [column.name for column in relation.table.columns if column.name in hidden]


async def survey(name: str, options: SourceOptions, limits: Limits) -> Survey:
    """Raises if nothing in it can be asked about."""
    driver = driver_for(name, options.url.get_secret_value(), limits, ZoneInfo("UTC"))
    try:
        access = Access(await driver.schema(), options, Rights())
    finally:
        await driver.close()
    if not access.tables:
        raise RowcallError(
            f"The source {name} has no table that may be read: check the database in its URL,"
            " what its login is granted, and `include` and `exclude`."
        )
    return Survey(access)
