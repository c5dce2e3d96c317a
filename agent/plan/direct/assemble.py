"""From a draft to a typed query: what is measured, over which rows, grouped and ordered how."""

from dataclasses import replace

from agent.plan.direct.dead_rows import dead_rows
from agent.plan.direct.draft import Draft, Measure, require
from agent.plan.direct.filters import Filters
from agent.plan.direct.implied import fill_in
from agent.plan.direct.item import Item
from agent.plan.direct.query import (
    Aggregate,
    Bucket,
    Compare,
    Condition,
    Defined,
    Expression,
    Field,
    NotDirectError,
    Query,
    Test,
)
from agent.plan.direct.relations import Need, Relations
from agent.read import conventions
from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.read.senses import Meaning
from agent.read.words import is_plural
from agent.sources.catalog import Column, Kind, Table

DEFAULT_TOP = 10


def assemble(draft: Draft, reading: Reading) -> Query:
    fill_in(draft, reading)
    return _Assembler(draft, reading).query()


class _Assembler:
    def __init__(self, draft: Draft, reading: Reading) -> None:
        self._draft = draft
        self._reading = reading
        self._tables = reading.lexicon.catalog.tables
        self._relations = Relations(reading.lexicon, draft.mentions, draft.has_a_doer)
        self._measures = [*draft.measures, *([draft.key] if draft.key and draft.key.function else [])]
        shown = [*draft.outputs, *draft.groups, *(measure.item for measure in draft.measures)]
        shown += [item for item in (draft.subject, draft.key and draft.key.item) if item]
        roles = {item.sense.role.child for item in shown if item.sense.role}
        self._spine = {item.sense.table for item in shown} | roles
        require(self._spine)
        measured = {measure.item.sense.table for measure in self._measures}
        may_repeat = all(measure.function not in ("sum", "avg") for measure in self._measures)
        self._root = self._relations.root(self._spine, measured, may_repeat)
        self._filters = Filters(draft, reading, self._relations, self._root)

    def query(self) -> Query:
        query = self._aggregated() if self._measures else self._listed()
        query = self._filtered(query)
        used = {
            item.sense.column for item in (*self._draft.outputs, *self._draft.groups) if item.sense.column
        }
        used |= {item.sense.column for items in self._draft.conditions for item in items if item.sense.column}
        used |= {m.item.sense.column for m in (*self._measures, self._draft.key) if m and m.item.sense.column}
        require(all(echo.sense.column in used for echo in self._draft.echoes))
        return query

    def _field(self, column: Column, item: Item | None = None) -> Field:
        return self._relations.field(self._root, column, item)

    def _fields(self, item: Item) -> list[Field]:
        """A column; or for a table, or its "name", the columns by which its rows are known."""
        table = self._tables[item.sense.table]
        if item.sense.column and item.sense.term != "name":
            return [self._field(item.sense.column, item)]
        return [self._field(column, item) for column in self._labels(table) or self._identity(table)]

    def _labels(self, table: Table) -> tuple[Column, ...]:
        """A profile has the name of the one person that it belongs to."""
        owners = [
            self._tables[join.parent]
            for join in self._reading.lexicon.paths.parents[table.key]
            if (key := table.column(join.child_columns[0])) and key.unique and not key.nullable
        ]
        people = list(filter(conventions.holds_people, owners))
        return conventions.labels(table) or (conventions.labels(people[0]) if len(people) == 1 else ())

    def _identity(self, table: Table) -> list[Column]:
        joins = self._reading.lexicon.paths.children[table.key]
        names = table.primary_key or (joins[0].parent_columns if joins else ())
        columns = [column for name in names if (column := table.column(name))]
        require(columns and len(columns) == len(names))
        return columns

    def _limit(self, ranked: Item | None) -> int | None:
        draft = self._draft
        if not draft.rank:
            return draft.limit
        several = ranked is not None and is_plural(ranked.word)
        several &= not any(token.word in ("has", "is") for token in self._reading.tokens)
        return draft.limit or (DEFAULT_TOP if several else 1)

    def _listed(self) -> Query:
        draft = self._draft
        require(not draft.groups and not draft.grain and not draft.flags & {Cue.VERSUS, Cue.SHARE, Cue.TREND})
        select = [field for item in draft.outputs for field in self._fields(item)]
        if Cue.WHEN in draft.flags:
            select.append(self._field(self._filters.timing.column()))
        order = None
        if draft.key:
            order = self._fields(draft.key.item)[0]
            ordered = conventions.is_numeric(order.column) or order.column.kind is Kind.TIME
            require(ordered or conventions.is_year(order.column) or not draft.rank)
        elif draft.rank:
            require(draft.rank in (Cue.LATEST, Cue.EARLIEST))
            is_by_age = any(item.word in ("oldest", "newest") for item in draft.items)
            require(not (is_by_age and any(map(conventions.is_year, self._tables[self._root].columns))))
            order = self._field(self._filters.timing.column())
        subject = draft.subject or (draft.outputs[0] if draft.outputs else None)
        above_root = bool(subject and subject.sense.table != self._root and all(f.path for f in select))
        if not select:
            if not draft.subject:
                raise NotDirectError
            brief = above_root or (draft.key and draft.rank and self._limit(subject) != 1)
            select = self._fields(draft.subject) if brief else self._whole_row(order if draft.key else None)
        elif (
            draft.rank
            and draft.subject
            and not draft.distinct
            and conventions.labels(self._tables[draft.subject.sense.table])
        ):
            select = self._fields(draft.subject) + select
        if order is None and (draft.descending is not None or Cue.SORT in draft.flags):
            require(len(draft.outputs) < 2)
            order = select[0]
        distinct = draft.distinct or (above_root and not order)
        if draft.rank and order:
            # One row each, or else the same parent could fill the list.
            require(not above_root or self._limit(subject) == 1 or self._is_one_to_one(select[0]))
            select.append(order)
        require(not distinct or order is None or order in select)
        return Query(
            self._root,
            tuple(dict.fromkeys(select)),
            order=order,
            descending=bool(draft.descending),
            limit=self._limit(subject),
            distinct=distinct,
        )

    def _references(self, field: Field) -> list[Column]:
        return [
            column
            for join in field.path
            if (column := self._tables[join.child].column(join.child_columns[0]))
        ]

    def _is_one_to_one(self, field: Field) -> bool:
        return all(column.unique for column in self._references(field))

    def _may_be_null(self, field: Field) -> bool:
        return any(column.nullable for column in (field.column, *self._references(field)))

    def _whole_row(self, key: Field | None) -> list[Field]:
        """Names first and ids last, since a narrow screen cuts from the right."""
        table, paths = self._tables[self._root], self._reading.lexicon.paths
        names = [
            Field(label, (join,))
            for join in paths.parents[table.key]
            for label in conventions.labels(self._tables[join.parent])
        ]
        ids = [c for c in table.columns if conventions.is_identifier(c) or paths.reference(c.table, c.name)]
        labels = [self._field(column) for column in conventions.labels(table)]
        left_out = {*ids, conventions.deletion_mark(table), *filter(conventions.is_unreadable, table.columns)}
        rest = [self._field(column) for column in table.columns if column not in left_out]
        return [*labels, *filter(None, [key]), *rest, *names, *map(self._field, ids)]

    def _aggregate(self, measure: Measure) -> Aggregate | Defined:
        sense = measure.item.sense
        if sense.meaning is Meaning.MEASURE:
            require(sense.table == self._root)
            return Defined(sense.term, sense.sql)
        assert measure.function
        if sense.column is None:
            require(measure.function == "count")
            table = self._tables[sense.table]
            name = self._typed(measure.item).lower() if self._names_rows(measure.item) else table.name
            if sense.table == self._root:
                return Aggregate("count", name=name)
            identity = self._identity(table)
            require(len(identity) == 1)
            return Aggregate("count", self._field(identity[0]), distinct=True, name=name)
        if measure.function == "count":
            return Aggregate("count", self._field(sense.column, measure.item), distinct=True)
        extreme = measure.function in ("min", "max")
        require(conventions.is_numeric(sense.column) or (extreme and sense.column.kind is Kind.TIME))
        require((sense.table == self._root or extreme) and not measure.distinct)
        name = measure.item.word * (measure.function == "sum" and measure.item.word in ("revenue", "sales"))
        return Aggregate(measure.function, self._field(sense.column, measure.item), name=name)

    def _names_rows(self, item: Item) -> bool:
        """The asker's own word makes a better heading than `app_order`."""
        is_own = any(
            item.sense == mention.sense and item.start == mention.start for mention in self._draft.mentions
        )
        return is_own and is_plural(item.word) and not self._reading.corrections

    def _aggregated(self) -> Query:
        draft = self._draft
        require(Cue.WHEN not in draft.flags)
        keys: list[Field | Bucket] = [Bucket(self._bucketed(), draft.grain)] if draft.grain else []
        shown = list(keys)
        entities = [item for item in draft.groups if item.means(Meaning.TABLE)]
        for item in [*draft.groups, *draft.outputs]:
            fields = self._fields(item)
            require(all(field.column.kind is not Kind.TIME for field in fields) or entities)
            require(entities or not any(conventions.is_additive(field.column) for field in fields))
            if item in entities:
                require(item.sense.table != self._root)
                keys += map(self._field, self._identity(self._tables[item.sense.table]))
            keys += fields
            shown += fields
        # Two tags of one colour would bring a row into that colour twice.
        crossed = [
            item
            for item in draft.groups
            if item.sense.table not in self._reading.lexicon.paths.upward(self._root)
        ]
        require(all(item in entities for item in crossed))
        require(crossed or self._spine <= self._reading.lexicon.paths.upward(self._root).keys())
        measures = [self._aggregate(measure) for measure in self._measures]
        require(len({m.item.sense.table for m in self._measures}) == 1)
        order: Expression | None = measures[-1]
        if draft.key and not draft.key.function:
            order = self._fields(draft.key.item)[0]
            require(order in keys or (entities and order.column.table == entities[0].sense.table))
            keys.append(order)
        elif draft.grain and not draft.rank:
            order = keys[0]
        require(keys or not (draft.rank or draft.limit or Cue.SORT in draft.flags))
        require(not draft.rank or (draft.key and len(draft.groups) + bool(draft.grain) < 2) or not entities)
        require(draft.rank not in (Cue.LATEST, Cue.EARLIEST) and (draft.rank or not draft.limit))
        descending = isinstance(order, Aggregate | Defined) if draft.descending is None else draft.descending
        query = Query(
            self._root,
            tuple(dict.fromkeys([*shown, *measures])),
            group=tuple(dict.fromkeys(keys)),
            order=order if keys else None,
            descending=descending,
            limit=self._limit(next(iter(draft.groups), None)),
        )
        if draft.threshold:
            query = replace(query, having=(measures[-1], draft.threshold))
        counts_up = isinstance(order, Aggregate) and order.function in ("count", "sum")
        if entities and draft.rank and not descending and counts_up:
            path = self._relations.path(self._root, entities[0].sense.table)
            require(len(path) == 1 and len(path[0].child_columns) == 1)
            query = replace(query, keep_empty=path[0])
        return query

    def _bucketed(self) -> Field:
        column = self._filters.timing.column()
        require(column.kind is Kind.TIME)
        return self._field(column)

    def _filtered(self, query: Query) -> Query:
        draft, filters = self._draft, self._filters
        conditions, windows = list(draft.conditions), [filters.window(at) for at in range(len(draft.windows))]
        if Cue.SHARE in draft.flags:
            later = [items for items in conditions if items[0].start > draft.measures[0].item.start]
            counted = query.select[-1]
            require(len(later) == 1 and isinstance(counted, Aggregate) and not counted.field)
            conditions.remove(later[0])
            query = replace(query, share=self._one(list(filters.needs(later))), order=None)
        elif Cue.VERSUS in draft.flags and len(windows) > 1:
            cases = [(need.item.window.phrase, self._one([need])) for need in windows if need.item.window]
            query, windows = replace(query, cases=tuple(cases)), []
        elif Cue.VERSUS in draft.flags:
            columns = [items[0].sense.column for items in conditions]
            rivals = [items for items in conditions if columns.count(items[0].sense.column) > 1]
            require(len({items[0].sense.column for items in rivals}) == 1)
            cases = [(self._typed(items[0]), self._one(list(filters.needs([items])))) for items in rivals]
            query, conditions = replace(query, cases=tuple(cases)), [c for c in conditions if c not in rivals]
        require(len(windows) < 2 and not (query.cases and (query.group or len(query.select) > 1)))
        averaged = any(
            items[0].test and not items[0].test.values and items[0].test.operator in "<>"
            for items in conditions
        )
        is_alone = len(conditions) == 1 and not windows and not query.group
        require(is_alone or not averaged)  # or else whose average?
        # A city with no shop that sells X is not the city of a shop that sells no X.
        denies = any(
            item.negated and item.sense.table != self._root
            for item in (*draft.mentions, *(c[0] for c in conditions))
        )
        require(
            not denies or not draft.outputs or draft.subject or all(self._is_own_key(f) for f in query.select)
        )
        require(Cue.NEW not in draft.flags or draft.windows or draft.grain)
        needs = [Need(item, item.sense.table) for item in draft.mentions]
        needs += [*filters.needs(conditions), *windows]
        where = self._relations.conditions(self._root, needs, self._spine) + self._implicit(query)
        return replace(query, where=tuple(dict.fromkeys(where)))

    def _is_own_key(self, shown: Expression) -> bool:
        return isinstance(shown, Field) and not shown.path and not shown.column.repeats

    def _typed(self, item: Item) -> str:
        tokens = self._reading.tokens
        return self._reading.text[tokens[item.start].start : tokens[item.end - 1].end]

    def _one(self, needs: list[Need]) -> Condition:
        conditions = self._relations.conditions(self._root, needs)
        require(len(conditions) == 1)
        return conditions[0]

    def _implicit(self, query: Query) -> list[Condition]:
        """What nobody says: no dead rows, and no NULL at the head of a ranking."""
        draft = self._draft
        found: list[Condition] = [
            Compare(self._field(column), test, negated=True)
            for column, test in dead_rows(query, draft, self._reading)
        ]
        for group in query.group[:1]:
            field = group.field if isinstance(group, Bucket) else group
            if (draft.rank or isinstance(group, Bucket)) and self._may_be_null(field):
                found.append(Compare(field, Test("present")))
        is_latest = draft.rank is Cue.LATEST and not draft.key
        order = query.order if is_latest and isinstance(query.order, Field) else None
        if order and order.column.clock and not conventions.is_creation(order.column):
            found.append(Compare(order, Test("happened")))
        return found
