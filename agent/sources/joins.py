"""Joins: the declared foreign keys, and those that the names make plain."""

from collections import defaultdict
from collections.abc import Iterator

from agent.sources.catalog import Column, Join, Kind, Table
from agent.sources.names import stem, words
from agent.sources.schema import Schema

_KEY_WORDS = ("id", "uuid", "code", "key", "no", "number", "num")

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
        for table in tables:
            if key := _identifier(table):
                name = words(table.name)
                self._by_table[_noun(name)].append((table, key))
                for start in range(1, len(name)):
                    self._by_suffix[_noun(name[start:])].append((table, key))
                if _is_distinctive(key) and (table.key, key.name) not in foreign:
                    self._by_column["".join(words(key.name))].append((table, key))

    def of(self, table: Table, column: Column) -> Target | None:
        """The one column that this one evidently refers to."""
        for candidates in self._candidates(table, column):
            if any(key is column for _, key in candidates) and len(candidates) == 1:
                return None
            fitting = [(parent, key) for parent, key in candidates if _comparable(column, key)]
            fitting = [target for target in fitting if target[0].schema == table.schema] or fitting
            if candidates:
                return fitting[0] if len(fitting) == 1 and fitting[0][1] is not column else None
        return None

    def _candidates(self, table: Table, column: Column) -> Iterator[list[Target]]:
        """Lists of possible targets, the surest first."""
        name = words(column.name)
        flat = "".join(name)
        subject = name[:-1] if name[-1:] in (("id",), ("uuid",)) else ()
        if len(name) == 1 and flat.endswith("id") and len(flat) > 5:  # userid, but not paid or valid
            subject = (flat[:-2],)

        def by_id(targets: dict[str, list[Target]], noun: tuple[str, ...]) -> list[Target]:
            return [t for t in targets.get(_noun(noun), ()) if t[1].name.lower().endswith("id")]

        if subject:
            yield by_id(self._by_table, subject)
        yield self._by_column.get(flat, [])
        if subject and table.primary_key != (column.name,):
            yield by_id(self._by_table, words(table.name)[:1] + subject)  # within one app's prefix
            # A table named after two others, such as post_tags, is not a table of tags.
            yield [t for t in by_id(self._by_suffix, subject) if not self._is_owned(t[0])]
            if len(subject) > 1 and subject[0] in _ROLES:
                yield by_id(self._by_table, subject[1:])

    def _is_owned(self, table: Table) -> bool:
        return _noun(words(table.name)[:1]) in self._by_table


# `parent_comment_id` is one of our comments, but `stripe_customer_id` is not one of our customers.
_ROLES = frozenset(
    {"parent", "from", "to", "source", "target", "first", "last", "next", "previous", "assigned"}
)


def _noun(name: tuple[str, ...]) -> str:
    return stem("".join(name))


def _identifier(table: Table) -> Column | None:
    """The single-column primary key or, where there is no key at all, the evident id."""
    if table.primary_key:
        return table.column(table.primary_key[0]) if len(table.primary_key) == 1 else None
    name = words(table.name)
    own = {_noun(name[start:]) for start in range(len(name))}
    for column in table.columns:
        flat = "".join(words(column.name))
        if flat == "id":
            return column
    return next((column for column in table.columns if _is_id_of(column, table, own)), None)


def _is_id_of(column: Column, table: Table, own: set[str]) -> bool:
    flat = "".join(words(column.name))
    subjects = [flat.removesuffix(word) for word in _KEY_WORDS if flat.endswith(word) and flat != word]
    if column is not table.columns[0]:
        own = {_noun(words(table.name))}
    return any(stem(subject) in own for subject in subjects)


def _is_distinctive(key: Column) -> bool:
    """Not a name that any table might use for something of its own."""
    common = {
        *_KEY_WORDS,
        "pk",
        "name",
        "title",
        "slug",
        "version",
        "type",
        "status",
        "value",
        "email",
        "year",
    }
    return "".join(words(key.name)) not in common and key.kind != Kind.TIME


def _comparable(one: Column, other: Column) -> bool:
    numbers = (Kind.INTEGER, Kind.NUMBER)
    if one.kind in numbers and other.kind in numbers:
        return True
    return one.kind == other.kind and (one.kind == Kind.TEXT or one.type == other.type)
