"""`help` and `tables`: what this chat can ask."""

from dataclasses import dataclass

from adapters.messages import Offer, Part, Reply, Style
from adapters.presenter import paginate
from adapters.tables import clip
from agent.agent import Agent
from agent.errors import RefusedError
from agent.sources.catalog import Table
from bot.commands.cards import Card, Cards
from bot.commands.turn import Turn

MAX_SUGGESTIONS = 5
_COLUMNS_ROOM = 160
_TABLES = Offer("tables", "see what can be asked about", "Tables")
_AFTER_AN_ANSWER = (
    Offer("sql", "see the last answer's query"),
    Offer("refresh", "ask it again, for fresh data"),
    Offer("wrong", "correct it"),
)
_ADMINS_OFFERS = (
    Offer("define", "see how to teach me a term"),
    Offer("taught", "list what I was taught"),
    Offer("digest", "see how to set up digests and alerts"),
)


@dataclass(frozen=True)
class Guide:
    agent: Agent
    cards: Cards

    async def help(self, turn: Turn, card: Card) -> None:
        choices = tuple(self.agent.tool_examples(turn.rights))
        try:
            choices = (*(await self.agent.suggest(turn.rights))[:MAX_SUGGESTIONS], *choices)
        except RefusedError:
            if not choices:  # a chat may have tools, and no database
                raise
        card_id = await self.cards.keep(turn, card.model_copy(update={"choices": choices, "clarifies": ""}))
        text = "Ask me a question about your data" + (", such as:" if choices else ".")
        offers = (_TABLES, *_AFTER_AN_ANSWER * bool(card.question), *_ADMINS_OFFERS * turn.is_admin)
        await turn.send(Reply(text, choices=choices, offers=offers, card=card_id))

    async def tables(self, turn: Turn) -> None:
        """One message, the largest first."""
        catalogs = await self.agent.catalogs(turn.rights)
        tables = [
            (source, table) for source, catalog in catalogs.items() for table in catalog.tables.values()
        ]
        sections = [
            [
                Part(Style.TITLE, f"{source}: " * (len(catalogs) > 1) + _heading(table)),
                Part(
                    Style.NOTE, clip(table.comment or ", ".join(c.name for c in table.columns), _COLUMNS_ROOM)
                ),
            ]
            for source, table in sorted(tables, key=lambda entry: -entry[1].rows)
        ]
        if not sections:
            await turn.send(Reply("This chat may see no table: ask my owner to allow some."))
            return
        page = paginate(sections)[0]
        more = len(sections) - sum(part.style is Style.TITLE for part in page)
        advice = f"And {more} more. " * bool(more) + "For one table's columns, send: table NAME"
        await turn.send(Reply(page=(*page, Part(Style.TEXT, advice))))

    async def describe(self, turn: Turn, name: str) -> bool:
        """False if there is no such table, as in "tables booked today"."""
        catalogs = await self.agent.catalogs(turn.rights)
        table = next(filter(None, (catalog.table_at(name) for catalog in catalogs.values())), None)
        if table:
            lines = [
                f"{column.name}: {column.type.lower()} {column.comment}".strip() for column in table.columns
            ]
            await turn.send(Reply(f"{_heading(table)}\n{table.comment}".strip(), code="\n".join(lines)))
        return bool(table)


def _heading(table: Table) -> str:
    return table.key + f" (about {table.rows:,} rows)" * (table.rows > 1)
