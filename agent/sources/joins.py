"""Joins: the declared foreign keys, and those that the names make plain."""

from collections import defaultdict
from collections.abc import Iterator

from agent.sources.catalog import Column, Join, Kind, Table
from agent.sources.names import singulars, vocabulary, words
from agent.sources.schema import Schema

_KEY_WORDS = ("id", "uuid", "code", "key", "no", "number", "num")

# `parent_comment_id` is one of our comments, but `stripe_customer_id` is not one of our customers.
_ROLES = vocabulary("parent from to source target first last next previous assigned")
_COMMON_NAMES = vocabulary("pk uid guid name title slug version type status value email year")

Target = tuple[Table, Column]


def find_joins(schema: Schema) -> tuple[Join, ...]:
    tables = [relation.table for relation in schema.relations.values() if not relation.is_partition]
    declared = tuple(dict.fromkeys(schema.foreign_keys))
    taken = {(join.child, name) for join in declared for name in join.child_columns}
    targets = _Targets([table for table in tables if not table.is_view], taken)
    inferred = [
        Join(table.key, (column.name,), target[0].key, (target[1].name,), declared=False)
        for table in tables
        for column in table.columns
        if (table.key, column.name) not in taken and (target := targets.of(table, column))
    ]
    return declared + tuple(inferred)


class _Targets:
    """Each table's identifying column, under the names by which another table would refer to it."""

    def __init__(self, tables: list[Table], foreign: set[tuple[str, str]]) -> None:
        self._by_table: dict[str, list[Target]] = defaultdict(list)  # user: users.id
        self._by_suffix: dict[str, list[Target]] = defaultdict(list)  # user: auth_user.id
        self._by_column: dict[str, list[Target]] = defaultdict(list)  # isbn: books.isbn
        nouns = {noun for table in tables for noun in singulars(words(table.name))}
        for table in tables:
            if not (key := _identifier(table)):
                continue
            if _is_distinctive(key) and (table.key, key.name) not in foreign:
                self._by_column[_flat(key)].append((table, key))
            if not _flat(key).endswith("id"):
                continue
            name = words(table.name)
            for noun in singulars(name):
                self._by_table[noun].append((table, key))
            for start in range(1, len(name)):
                if "".join(name[:start]) in nouns:  # post_tags belongs to posts; it is no table of tags
                    break
                for noun in singulars(name[start:]):
                    self._by_suffix[noun].append((table, key))

    def of(self, table: Table, column: Column) -> Target | None:
        """The one column that this one evidently refers to."""
        candidates = next(filter(None, self._candidates(table, column)), [])
        fitting = [(parent, key) for parent, key in candidates if _comparable(column, key)]
        fitting = [(parent, key) for parent, key in fitting if parent.schema == table.schema] or fitting
        return fitting[0] if len(fitting) == 1 and fitting[0][1] is not column else None

    def _candidates(self, table: Table, column: Column) -> Iterator[list[Target] | None]:
        """Lists of possible targets, the surest first."""
        name, flat = words(column.name), _flat(column)
        if name[-1:] in (("id",), ("uuid",)):
            subject = "".join(name[:-1])
        else:  # userid, but not paid or valid
            subject = flat[:-2] if flat.endswith("id") and len(flat) > 5 else ""
        yield self._by_table.get(subject)
        yield self._by_column.get(flat)
        if subject and table.primary_key != (column.name,):
            if prefix := words(table.name)[:-1]:  # within one app
                yield [
                    target
                    for target in self._by_suffix.get(subject, ())
                    if words(target[0].name)[0] == prefix[0]
                ]
            yield self._by_suffix.get(subject)
            if name[0] in _ROLES:
                yield self._by_table.get(subject.removeprefix(name[0]))


def _flat(column: Column) -> str:
    return "".join(words(column.name))


def _identifier(table: Table) -> Column | None:
    """The single-column primary key or, where there is no key at all, the evident id."""
    if table.primary_key:
        return table.column(table.primary_key[0]) if len(table.primary_key) == 1 else None
    name = words(table.name)
    whole = {"id"} | {noun + word for noun in singulars(name) for word in _KEY_WORDS}
    partial = {noun + "id" for start in range(len(name)) for noun in singulars(name[start:])}
    evident = [column for column in table.columns if _flat(column) in whole]
    # offering_id identifies course_offering only if it comes first, as a key does.
    return next(iter(evident + [column for column in table.columns[:1] if _flat(column) in partial]), None)


def _is_distinctive(key: Column) -> bool:
    """Not a name that any table might use for something of its own."""
    return _flat(key) not in (*_KEY_WORDS, *_COMMON_NAMES) and key.kind != Kind.TIME


def _comparable(one: Column, other: Column) -> bool:
    numbers = (Kind.INTEGER, Kind.NUMBER)
    if one.kind in numbers and other.kind in numbers:
        return True
    return one.kind == other.kind and (one.kind == Kind.TEXT or one.type == other.type)
