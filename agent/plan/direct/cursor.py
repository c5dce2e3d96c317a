"""A place among a question's items, and what can be told from those around it."""

from collections.abc import Iterator

from agent.plan.direct.item import Item
from agent.read.cues import Cue
from agent.read.senses import Meaning
from agent.read.words import is_plural, stem


class Cursor:
    def __init__(self, items: list[Item]) -> None:
        self.items = items
        self.at = 0

    def __iter__(self) -> Iterator[Item]:
        for at, item in enumerate(self.items):
            self.at = at
            yield item

    def near(self, step: int) -> Item:
        index = self.at + step
        return self.items[index] if 0 <= index < len(self.items) else Item(0, 0, cue=Cue.STOP)

    def next_noun(self) -> Item:
        """Past the adjectives in between: "most expensive [paid] order"."""
        step = 1
        while (item := self.near(step)).is_condition or item.number is not None or item.window:
            step += 1
        return item

    def is_grouping_next(self) -> bool:
        """As in "closed by agent", but not in "closed by an agent", "by agents" or "by agent Lee"."""
        by, noun = self.near(0), self.near(1)
        if noun.is_condition or noun.test:
            return False
        after = self.near(2)
        is_narrowed = after.is_condition or after.word in ("who", "whose", "that", "with")
        is_bare = by.end == noun.start and not is_plural(noun.word) and not is_narrowed
        return not self.near(-1).is_verb or bool(is_bare and noun.senses)

    def is_table_next(self) -> bool:
        return self.next_noun().means(Meaning.TABLE) and not self.qualifies(
            self.items.index(self.next_noun())
        )

    def is_window_next(self) -> bool:
        return bool(self.near(1).window or (self.near(1).cue and self.near(2).window))

    def qualifies(self, index: int) -> bool:
        """Whether this table only says whose the next noun is: "order total", "the post's comments"."""
        table, *rest = self.items[index : index + 3]
        possessive = bool(rest) and rest[0].word == "'s"
        noun = rest[possessive] if len(rest) > possessive else None
        if not noun or table.test or table.is_verb or noun.is_verb:
            return False
        if noun.means(Meaning.COLUMN) and not noun.test:
            return possessive or noun.anchor == table.sense.table
        return (
            noun.means(Meaning.TABLE)
            and not noun.test
            and (possessive or stem(table.word) == stem(table.word + "s"))
        )

    def is_echo(self, item: Item) -> bool:
        return any(o is not item and o.senses and o.sense.column is item.sense.column for o in self.items)
