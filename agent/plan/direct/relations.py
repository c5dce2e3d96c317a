"""Tie the tables of a question together, by paths that can't multiply the rows being measured."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from agent.plan.direct.dead_rows import deleted
from agent.plan.direct.draft import only, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Compare, Condition, Field, NotDirectError, Related, Test
from agent.read import conventions
from agent.read.lexicon import Lexicon
from agent.read.paths import Path
from agent.read.senses import LOOSE, Meaning
from agent.read.words import name_words, stems
from agent.sources.catalog import Column, Join, Kind

_LINK_WORDS = stems("item line detail link map membership")


@dataclass(frozen=True)
class Need:
    """Something that must hold of one table's rows. A bare mention has no condition: a row must exist."""

    item: Item
    table: str
    condition: Callable[[str, bool], Condition] | None = None  # given the scope's table, and whether negated


class Relations:
    def __init__(self, lexicon: Lexicon, mentions: Sequence[Item], has_verb: bool) -> None:
        self._lexicon = lexicon
        self._paths = lexicon.paths
        self._has_verb = has_verb
        self._named = {item.sense.table for item in mentions}
        self._roles = {item.sense.role for item in mentions if item.sense.role}
        self._bridges: dict[tuple[str, str], Path] = {}
        require(len({role.parent for role in self._roles}) == len(self._roles))
        require(all(role.child != role.parent for role in self._roles))

    def root(self, spine: set[str], measured: set[str], may_repeat: bool) -> str:
        """The table whose rows the query ranges over. Each of the spine is above it, or across a bridge."""
        links = {j.child for table in spine for j in self._paths.children[table] if self._is_link(j.child)}
        roles = {role.child for role in self._roles}
        for candidates in (measured, spine, self._named | roles, links) if may_repeat else (measured,):
            reaching = [table for table in candidates if spine <= self._paths.upward(table).keys()]
            hops = {t: sum(len(self._paths.upward(t)[end][0]) for end in spine) for t in reaching}
            if nearest := [table for table in reaching if hops[table] == min(hops.values())]:
                return only(nearest)
        root = only(measured)
        self._bridge(root, only(spine - self._paths.upward(root).keys()))
        return root

    def _bridge(self, root: str, group: str) -> None:
        """As from sales to the tags of what was sold. A row is in several groups, but once in each."""
        crossings = [
            (near, far)
            for far in self._paths.children[group]
            for near in self._paths.parents[far.child]
            if near != far and near.parent in self._paths.upward(root) and self._only_pairs(far.child)
        ]
        near, far = only(crossings)
        down = Join(near.parent, near.parent_columns, near.child, near.child_columns)
        self._bridges[root, group] = (*self.path(root, near.parent), down, far)

    def path(self, start: str, end: str, through: str = "") -> Path:
        if bridge := self._bridges.get((start, end)):
            return bridge
        upward = self._paths.upward
        role = next((role for role in self._roles if role.parent == end and start != end), None)
        if role and role.child in upward(start):
            return (*self.path(start, role.child), role)
        if through not in ("", start, end) and through in upward(start) and end in upward(through):
            return self.path(start, through) + self.path(through, end)
        require(end in upward(start))
        paths = upward(start)[end]
        allowed = [
            p for p in paths if not any(r.parent == j.parent and r != j for r in self._roles for j in p)
        ]
        path = self._evident(allowed)
        if len(path) > 1 and conventions.holds_people(self._lexicon.catalog.tables[end]):
            # The author of a comment's post is not the comment's author.
            require(path[-1].child in self._named or self._is_plain(path[-1]))
        return path

    def field(self, start: str, column: Column, item: Item | None = None) -> Field:
        """`item` is the words that name it, if any do."""
        through, unit = (item.anchor, item.sense.unit) if item else ("", "")
        path = self.path(start, column.table, through)
        return Field(column, path, self._lexicon.divisor(column, unit), unit)

    def conditions(self, root: str, needs: Sequence[Need], spine: Iterable[str] = ()) -> list[Condition]:
        """Needs on ancestors are plain conditions; the rest are gathered by the child that leads to them."""
        here = [need for need in needs if self._is_above(root, need)]
        below: dict[Join, list[Need]] = {}
        for need in sorted(
            (n for n in needs if n not in here), key=lambda n: not self._is_child(root, n.table)
        ):
            deeper = [
                join for join in below if join.child in self._named and self._leads_to(join, need.table)
            ]
            join = deeper[0] if deeper else self._entry(root, need.table)
            is_a_guess = need.item.is_verb and not need.condition and need.item.sense.cost >= LOOSE
            require(join.child == need.table or not is_a_guess)
            below.setdefault(join, []).append(need)
        found = list(self._plain(root, here, set(spine)))
        require(sum(bool(need.item.negated) for group in below.values() for need in group[:1]) < 2)
        return found + [self._related(root, join, group) for join, group in below.items()]

    def _plain(self, root: str, needs: list[Need], spine: set[str]) -> Iterable[Condition]:
        absent = {need.table for need in needs if not need.condition and need.item.negated}
        for need in needs:
            if need.condition:
                yield need.condition(root, need.item.negated != (need.table in absent))
                continue
            tests = sum(other.table == need.table and bool(other.condition) for other in needs)
            require(not need.item.negated or (tests < 2 and need.table != root))
            path = self.path(root, need.table)
            if path and not tests and need.table not in spine:
                reference = self._column(path[-1].child, path[-1].child_columns[0])
                require(reference.nullable or not need.item.negated)
                if reference.nullable:
                    yield Compare(Field(reference, path[:-1]), Test("present"), need.item.negated)

    def _related(self, root: str, join: Join, needs: list[Need]) -> Related:
        """A "not" before the first of the needs denies them together: "who has no red car"."""
        first = min(needs, key=lambda need: need.item.start)
        counted = [need for need in needs if need.item.test and not need.condition]
        require(len(join.child_columns) == 1 and len(counted) < 2)
        # "With a van but no bike" and "with a van that is not red" can't be told apart.
        require(not any(need.item.negated for need in needs if need is not first))
        require(not any(sense.negated for need in needs for sense in need.item.senses))
        require(not counted or not self._column(join.child, join.child_columns[0]).unique)
        inner = [replace(need, item=Item(need.item.start, need.item.end)) for need in needs]
        conditions = tuple(self.conditions(join.child, inner))
        mark = deleted(self._lexicon.catalog.tables[join.child])
        asked = [sense.column for need in needs for sense in need.item.senses]
        alive = Compare(Field(mark[0]), mark[1], negated=True) if mark and mark[0] not in asked else None
        count = counted[0].item.test if counted else None
        if counted and counted[0].table != join.child:  # each row of a link stands for one, if it is near
            require(self._is_link(join.child) and len(self.path(join.child, counted[0].table)) == 1)
        return Related(self.path(root, join.parent), join, conditions, first.item.negated, count, alive)

    def _is_above(self, root: str, need: Need) -> bool:
        counts_rows = need.item.test and need.item.means(Meaning.TABLE)
        if (root, need.table) in self._bridges:
            require(not counts_rows and not need.item.negated)
            return True
        if counts_rows or need.table not in self._paths.upward(root):
            return False
        require(need.table == root or not self._is_child(root, need.table))  # joined both ways
        return True

    def _is_child(self, parent: str, table: str) -> bool:
        return any(join.child == table for join in self._paths.children[parent])

    def _leads_to(self, join: Join, table: str) -> bool:
        upward = self._paths.upward(join.child).get(table)
        if upward:
            return any(join not in path for path in upward)
        return bool(self._entries(join.child, table, {join.child}))

    def _entries(self, root: str, table: str, parents: set[str]) -> list[Join]:
        joins = [
            j for parent in parents for j in self._paths.children[parent] if j.child not in (root, j.parent)
        ]
        joins = [
            j
            for j in joins
            if not any(r.parent == j.parent and r.child == j.child and r != j for r in self._roles)
        ]
        direct = [join for join in joins if join.child == table]
        linked = [
            j
            for j in joins
            if self._is_link(j.child) and any(j not in p for p in self._paths.upward(j.child).get(table, ()))
        ]
        near = [j for j in linked if len(self._paths.upward(j.child)[table][0]) == 1]
        return direct or near or linked

    def _entry(self, root: str, table: str) -> Join:
        named_above = self._named & self._paths.upward(root).keys()
        joins = self._entries(root, table, {root}) or self._entries(root, table, named_above)
        return self._evident([(join,) for join in joins])[0]

    def _evident(self, paths: list[Path]) -> Path:
        """Of several references to one table, the one named for it, or else the only one that is required."""
        tests: tuple[Callable[[Join], bool], ...] = (lambda _: True, self._is_plain, self._is_required)
        for test in tests[: 1 if self._has_verb else None]:  # an unknown verb may mean any of them
            passing = [
                path
                for path in paths
                if all(test(join) for join in path if not all(join in p for p in paths))
            ]
            if len(passing) == 1 and len({tuple(join.child for join in path) for path in paths}) == 1:
                return passing[0]
        raise NotDirectError

    def _is_plain(self, join: Join) -> bool:
        names = self._lexicon.names
        reference = names.of_reference(self._column(join.child, join.child_columns[0]))
        return stems(" ".join(reference)) <= stems(" ".join(names.words(join.parent)))

    def _is_required(self, join: Join) -> bool:
        """Not of who merely entered the row, as `created_by` is."""
        column = self._column(join.child, join.child_columns[0])
        return not column.nullable and "by" not in name_words(column.name)

    def _is_link(self, key: str) -> bool:
        """A table that is there to pair two others."""
        words = self._lexicon.names.words(self._lexicon.catalog.tables[key].name)
        named_so = stems(" ".join(words[1:])) & _LINK_WORDS
        return len(self._paths.parents[key]) > 1 and (len(self._own_columns(key)) < 2 or bool(named_so))

    def _only_pairs(self, key: str) -> bool:
        """Each pair once: by its key, or by having no time to tell two apart."""
        table, joins = self._lexicon.catalog.tables[key], self._paths.parents[key]
        if len(joins) != 2 or self._own_columns(key) or conventions.deletion_mark(table):
            return False
        is_keyed = set(table.primary_key) == {name for join in joins for name in join.child_columns}
        return is_keyed or all(column.kind is not Kind.TIME for column in table.columns)

    def _own_columns(self, key: str) -> list[Column]:
        table, joins = self._lexicon.catalog.tables[key], self._paths.parents[key]
        keys = {*table.primary_key, *(name for join in joins for name in join.child_columns)}
        return [c for c in table.columns if c.name not in keys and c.kind is not Kind.TIME]

    def _column(self, table: str, name: str) -> Column:
        column = self._lexicon.catalog.tables[table].column(name)
        assert column
        return column
