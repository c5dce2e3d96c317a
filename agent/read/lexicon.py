"""Every phrase that means something in one database, drawn from its catalog and the glossary."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.read import conventions
from agent.read.cues import CUE_WORDS, CURRENCIES, Cue
from agent.read.glossary import Glossary
from agent.read.names import MILLISECONDS, Names
from agent.read.paths import Paths
from agent.read.senses import LOOSE, PARTIAL, TRIMMED, Meaning, Sense
from agent.read.stored import StoredValues
from agent.read.thesaurus import is_english, key, synonyms, vocabulary
from agent.read.times import TIME_SPELLINGS
from agent.read.words import name_words, singular, squash, stem, stems, verb_of
from agent.sources.catalog import Catalog, Column, Kind, Table

Meanings = tuple[tuple[Cue | None, tuple[Sense, ...]], ...]  # of one run of words

FEW_VALUES = 30  # up to here a column's values are a vocabulary, such as states, and not just data
_FEW_ROWS = 8  # a table this short is a list of kinds
_YES = {"y", "t", "yes", "true", "1"}
_NO = {"n", "f", "no", "false", "0"}
_DEEDS = {"author": "wrote", "writer": "wrote", "assignee": "assigned", "recipient": "sent"}
_OPPOSITES = {"disabled": ("enabled", "active"), "failed": ("success", "ok"), "open": ("resolved", "closed")}
_FLAG_WORDS = {"is", "has", "was", "if", "flag", "yn"}


class Lexicon:
    def __init__(self, catalog: Catalog, glossary: Glossary) -> None:
        self.catalog = catalog
        self.glossary = glossary
        self.paths = Paths(catalog)
        self.stored = StoredValues(catalog)
        self.names = Names(catalog)
        self.described: dict[str, set[str]] = defaultdict(set)  # by stem, the tables that use it anywhere
        self.recent: dict[tuple[object, ...], Meanings] = {}  # what `read` has lately looked up
        self._phrases: dict[str, dict[Sense, float]] = defaultdict(dict)
        self._costed: dict[str, list[Sense]] = {}  # of the phrases that have been asked for
        self._spellings = {*CUE_WORDS, *TIME_SPELLINGS}
        for table in catalog.tables.values():
            self._add_table(table)
        self._add_glossary()

    def find(self, words: Sequence[str]) -> list[Sense]:
        """What these words name, as they stand or through a synonym."""
        found = self._literal(key(words)) or self._literal(stem("".join(words)))
        names_a_table = any(sense.meaning is Meaning.TABLE and sense.cost < PARTIAL for sense in found)
        names_a_table |= key(words) in self.names.apps  # "clients" are in clients_owner, not among the users
        for synonym, distance in self._synonyms(words).items():
            for sense in self._literal(synonym):
                outranked = names_a_table and sense.meaning is Meaning.TABLE
                outranked &= not stems(sense.table) >= stems(" ".join(words))
                too_far = distance > LOOSE and (sense.role or sense.values or self._is_staff(sense))
                if sense.cost < LOOSE and not outranked and not too_far:
                    found.append(sense.costing(sense.cost + distance))
        for other in _OPPOSITES.get(" ".join(words), ()):
            states = [
                s for s in self._literal(stem(other)) if s.values == (True,) or s.meaning is Meaning.EVENT
            ]
            found += [replace(sense, negated=True, cost=PARTIAL) for sense in states]
        return found

    def correct(self, word: str) -> str | None:
        """The one known word that this is a slip of the fingers for, or is short for."""
        if len(word) < 5 or not word.isalpha() or word in self._spellings or word in vocabulary():
            return None
        near = process.extract(word, self._spellings, scorer=OSA.distance, score_cutoff=1, limit=None)
        longer = (spelling for spelling in self._spellings if spelling.startswith(singular(word)))
        candidates = {stem(spelling): spelling for spelling in sorted([s for s, _, _ in near] or longer)}
        return candidates.popitem()[1] if len(candidates) == 1 and not is_english(word) else None

    def time_columns(self, table: Table) -> list[Column]:
        chosen = (
            table.column(name)
            for of, name in self.glossary.time_columns.items()
            if self.catalog.table_at(of) is table
        )
        return [column for column in chosen if column] or conventions.time_columns(table)

    @cached_property
    def currency(self) -> str | None:
        """As the comments name it, or empty if they don't; None if there may be several."""
        columns = [column for table in self.catalog.tables.values() for column in table.columns]
        told = {
            code
            for c in columns
            for word in name_words(f"{c.name} {c.comment}")
            if (code := CURRENCIES.get(word))
        }
        return None if "currency" in self.described or len(told) > 1 else "".join(told)

    def unit(self, column: Column) -> str:
        units = (unit for name, unit in self.glossary.units.items() if self.catalog.column_at(name) is column)
        return next(units, "cents" if conventions.is_cents(column) else "")

    def divisor(self, column: Column, unit: str = "") -> Fraction:
        """From what is stored to what is shown."""
        if unit and (length := self.names.of_length(column)):
            return Fraction(MILLISECONDS[unit], length[1])
        return Fraction(100 if self.unit(column) == "cents" else 1)

    def _is_staff(self, sense: Sense) -> bool:
        """A table of users that its comment calls something else, such as agents, holds no customers."""
        table = self.catalog.tables[sense.table]
        return sense.meaning is Meaning.TABLE and bool(stems(table.comment) & stems("staff agents employees"))

    def _literal(self, phrase: str) -> list[Sense]:
        if phrase in self._phrases and phrase not in self._costed:
            self._costed[phrase] = [sense.costing(cost) for sense, cost in self._phrases[phrase].items()]
        return list(self._costed.get(phrase, ()))

    def _synonyms(self, words: Sequence[str]) -> dict[str, float]:
        """The whole phrase in other words, or one word of it."""
        found = dict(synonyms().get(key(words), {}))
        for index, word in enumerate(words if len(words) > 1 else ()):
            rest = key([*words[:index], *words[index + 1 :]]).split()
            for synonym, distance in synonyms().get(stem(word), {}).items():
                found.setdefault(" ".join(sorted(rest + synonym.split())), distance)
        return found

    def _add(self, words: Sequence[str], sense: Sense, cost: float, is_word: bool = True) -> None:
        self._spellings.update(words if is_word else ())
        for phrase in _phrases_of(tuple(words)):
            self._costed.pop(phrase, None)
            senses = self._phrases[phrase]
            if cost < senses.setdefault(sense, cost):
                senses[sense] = cost

    def _add_table(self, table: Table) -> None:
        whole = Sense(Meaning.TABLE, table.key)
        for words, cost in self.names.of_table(table):
            self._add(words, whole, cost + TRIMMED * table.is_view)
            self._spellings.update(word + "s" for word in words[-1:])
            self._add_deed(words, whole)
        self._add([*table.key.split("."), "table"], whole, 0)
        if conventions.is_bookkeeping(table):
            return
        senses = {column: Sense(Meaning.COLUMN, table.key, column) for column in table.columns}
        for column, words, cost in dict.fromkeys(self.names.of_columns(table)):
            self._add(words, senses[column], cost)
            if words[-1:] == ("by",):  # who it was "directed by" is its director
                self._add([stem(words[0]) + "or"], senses[column], LOOSE)
                self._add([stem(words[0]) + "er"], senses[column], LOOSE)
        for column in table.columns:
            self._add_column(column)
        if labels := conventions.labels(table):
            name = Sense(Meaning.COLUMN, table.key, labels[0], term="name" * (len(labels) > 1))
            self._add(["name"], name, 0 if name.term else PARTIAL)
            self._add(["full", "name"], name, PARTIAL)
        if len(table.primary_key) == 1:
            self._add(["id"], Sense(Meaning.COLUMN, table.key, table.column(table.primary_key[0])), PARTIAL)
        if len(money := conventions.money_columns(table)) == 1:
            self._add(["amount"], Sense(Meaning.COLUMN, table.key, money[0]), PARTIAL)
        if takings := conventions.takings(table):
            for word in ("revenue", "sales", "spend"):
                self._add([word], Sense(Meaning.COLUMN, table.key, takings, term="revenue"), PARTIAL)
        texts = (table.name, table.comment, *(f"{c.name} {c.comment}" for c in table.columns))
        for word in self.names.words(" ".join(texts)):
            self.described[stem(word)].add(table.key)

    def _add_deed(self, words: Sequence[str], sense: Sense) -> None:
        """An editor is who "edited", a subscriber who "subscribed"."""
        if len(words) == 1 and (agent := re.fullmatch(r"(\w{4,})[eo]rs?", words[0])):
            self._add([agent[1] + "ed"], sense, LOOSE)
        if len(words) == 1 and (deed := _DEEDS.get(singular(words[0])) or verb_of(words[0])):
            self._add([deed], sense, LOOSE, is_word=False)

    def _add_column(self, column: Column) -> None:
        join = self.paths.reference(column.table, column.name)
        if join:
            role, words = Sense(Meaning.TABLE, join.parent, role=join), self.names.of_reference(column)
            if not stems(" ".join(words)) <= stems(" ".join(self.names.words(join.parent))):
                self._add(words, role, TRIMMED / 2)
                self._add(words[:1], role, PARTIAL)
                self._add_deed(words, role)
        if column.kind is Kind.TIME:
            event, words = Sense(Meaning.EVENT, column.table, column), self.names.of_event(column)
            self._add(words, event, TRIMMED)
            self._add([word for word in words if stem(word) not in stems(column.table)], event, TRIMMED)
            self._add(words[1:] if words[:1] == ("last",) else (), event, PARTIAL)
            self._add(words[1:] if words[:1] == ("first",) else (), event, TRIMMED)
            if len(words) == 1 and conventions.is_milestone(column):  # what was delivered is a delivery
                for ending in ("y", "ment", "al", "ion"):
                    self._add([stem(words[0]) + ending], event, TRIMMED, is_word=False)
        self._add_values(column, is_reference=bool(join))
        if length := self.names.of_length(column):
            rest = [word for word in length[0] if word != "duration"]
            for unit in ("time", "seconds", "minutes", "hours"):
                measure = Sense(Meaning.COLUMN, column.table, column, unit=unit if unit != "time" else "")
                if MILLISECONDS.get(unit) != length[1]:
                    self._add([*rest, unit], measure, PARTIAL if unit != "time" else LOOSE)

    def _add_values(self, column: Column, is_reference: bool) -> None:
        value = Sense(Meaning.VALUE, column.table, column)
        held = {squash(text) for text in column.values}
        flag = [word for word in self.names.words(column.name) if word not in _FLAG_WORDS]
        if column.kind is Kind.BOOLEAN:
            self._add(flag, replace(value, values=(True,)), 0)
        elif conventions.is_whole_flag(column):
            self._add(flag, replace(value, values=(1,)), 0)
        elif column.all_values and held & _YES and held & _NO and held <= _YES | _NO:
            self._add(flag, replace(value, values=tuple(v for v in column.values if squash(v) in _YES)), 0)
        elif len(column.values) <= (FEW_VALUES if column.repeats else _FEW_ROWS) and not is_reference:
            for text in column.values:
                if len(text) > 1 or stems(column.name) & stems("sex gender"):
                    words = name_words(text)
                    if not any(character.isdigit() for character in text) and len(words) < 3:
                        self._add(words, replace(value, values=(text,)), PARTIAL)
        for label, code in conventions.coded_values(column).items():
            self._add(name_words(label), replace(value, values=(code,)), 0)

    def _add_glossary(self) -> None:
        """The owner's word outranks the schema's, so these cost less than nothing."""
        for meaning, terms in (
            (Meaning.FILTER, self.glossary.filters),
            (Meaning.MEASURE, self.glossary.measures),
        ):
            for name, term in terms.items():
                if table := self.catalog.table_at(term.table):
                    self._add(name_words(name), Sense(meaning, table.key, term=name, sql=term.sql), -LOOSE)
        for phrase, target in self.glossary.synonyms.items():
            for sense in self.targets(target):
                self._add(name_words(phrase), sense.costing(0), sense.cost - LOOSE)

    def targets(self, target: str) -> list[Sense]:
        if table := self.catalog.table_at(target):
            return [Sense(Meaning.TABLE, table.key)]
        if column := self.catalog.column_at(target):
            return [Sense(Meaning.COLUMN, column.table, column)]
        return self._literal(key(name_words(target))) + self.stored.find(target)


@lru_cache(maxsize=10_000)
def _phrases_of(words: tuple[str, ...]) -> tuple[str, ...]:
    """The keys under which these words are filed: apart, and run together."""
    return tuple({key(words), stem("".join(words))} - {""})
