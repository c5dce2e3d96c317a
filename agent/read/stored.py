"""An index of the stored values that were sampled, to find them in a question."""

import re
from collections import defaultdict
from dataclasses import replace

from agent.read import conventions
from agent.read.senses import LOOSE, TRIMMED, Meaning, Sense
from agent.read.thesaurus import country_spellings, is_person
from agent.read.words import name_words, singular, squash
from agent.sources.catalog import Catalog, Column, Table

_COUNTRY = re.compile("country|^nation|citizenship", re.IGNORECASE)


def shape(text: str) -> str:
    """The pattern of a code, such as `a-9` for INV-204; empty for ordinary words and numbers."""
    if " " in text:
        return ""
    if re.fullmatch(r"\S+@\S+\.\w+", text):
        return "@"
    if not (re.search(r"\d", text) and re.search(r"[^\W\d]", text)):
        return ""
    return re.sub(r"\d+", "9", text.lower())


class StoredValues:
    def __init__(self, catalog: Catalog) -> None:
        self._whole: dict[str, list[tuple[Column, str]]] = defaultdict(list)
        self._name_parts: dict[str, list[tuple[Column, str]]] = defaultdict(list)
        self._shapes: dict[str, list[Column]] = defaultdict(list)
        for table in catalog.tables.values():
            for column in table.columns:
                if column.values and not conventions.is_bookkeeping(table):
                    self._add(table, column)

    def _add(self, table: Table, column: Column) -> None:
        words = name_words(column.name)
        names_people = column.all_values and (
            (conventions.holds_people(table) and column in conventions.labels(table))
            or (words[-1:] == ("name",) and any(map(is_person, words)))
        )
        names_firms = (
            column.all_values and conventions.holds_firms(table) and column in conventions.labels(table)
        )
        for value in column.values:
            self._whole[squash(value)].append((column, value))
            if " " in value:
                for part in value.split()[: None if names_people else names_firms]:
                    self._name_parts[squash(part)].append((column, value))
        for pattern in {shape(value) for value in column.values[:20]} - {""}:
            self._shapes[pattern].append(column)

    def find(self, text: str) -> list[Sense]:
        """Exact matches, or failing that the nearest kind of match that there is."""
        squashed = squash(text)
        if not squashed:
            return []
        if found := self._whole.get(squashed):
            return _senses(found, 0)
        other_number = self._whole.get(singular(squashed)) or self._whole.get(squashed + "s")
        if found := other_number if len(squashed) > 2 else None:
            return _senses(found, TRIMMED)
        if len(squashed) > 2 or text.isupper() or squashed == "uk":
            spellings = country_spellings().get(squashed, ())
            found = [entry for spelling in spellings for entry in self._whole.get(spelling, ())]
            if found := [(column, value) for column, value in found if _COUNTRY.search(column.name)]:
                return _senses(found, TRIMMED)
        people = self._name_parts.get(squashed, [])
        return [replace(s, values=(value,)) for s in _senses(people, LOOSE) for value in s.values]

    def by_shape(self, text: str) -> list[Sense]:
        """A code that the sample lacks may still be stored, in a column of codes like it."""
        return _senses([(c, _cased_like(text, c)) for c in self._shapes.get(shape(text), ())], LOOSE)


def _cased_like(text: str, column: Column) -> str:
    sample = "".join(column.values[:20])
    return text.upper() if sample.isupper() else text.lower() if sample.islower() else text


def _senses(found: list[tuple[Column, str]], cost: float) -> list[Sense]:
    """One sense a column, with every spelling that it holds; but "A-" is not "A"."""
    spellings: dict[Column, list[str]] = defaultdict(list)
    for column, value in found:
        spellings[column].append(value)
    senses = []
    for column, values in spellings.items():
        alike: dict[str, list[str]] = defaultdict(list)
        for value in values:
            alike[value.strip().casefold() if len(value) < 4 else ""].append(value)
        senses += [Sense(Meaning.VALUE, column.table, column, tuple(v), cost=cost) for v in alike.values()]
    return senses
