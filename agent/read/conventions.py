"""What the usual naming conventions say of a column: that it is a label, money, a mark of deletion…"""

import re
from collections.abc import Iterable

from agent.read.thesaurus import is_person
from agent.read.words import is_past, name_words, singular, stem, stems, verb_of
from agent.sources.catalog import Column, Kind, Table

TIME_WORDS = stems("at on date time datetime timestamp ts dt utc epoch unix ms when")
_CREATION = stems("created inserted added ctime creation")
_OCCURRENCE = stems("start starts begin occurred happened scheduled recorded logged taken measured issued")
_ASIDE = stems(
    "updated modified changed deleted birth dob last due expires expiry end until next synced mtime back "
    "deadline promised expected estimated"
)
_PLANS = stems("scheduled planned expected estimated promised")
_COUNTERS = stems("count views likes downloads plays clicks hits visits stock balance")
_DELETION = stems("deleted discarded trashed removed")
_DEPARTURE = stems("terminated termination left churned unsubscribed cancelled deactivated revoked")
_MONEY = stems("amount total cents price cost fee revenue paid spent charge salary fare mrr rent")
_ADDITIVE = stems(
    "amount total cents cost fee revenue mrr spent quantity qty count num number sales bytes size duration "
    "minutes seconds hours ms distance km points units views population"
)
_NOT_ADDITIVE = stems(
    "unit price rate ratio percent avg average per max min limit latency response ping rtt lag"
)
_SALES = stems("order sale invoice payment donation")
_VOID = stems(
    "cancelled void voided failed refunded declined rejected lost ended draft pending expired abandoned"
)
_LABELS = (
    "name",
    "fullname",
    "displayname",
    "companyname",
    "title",
    "subject",
    "label",
    "hostname",
    "username",
)
_FIRMS = stems("company organization account customer client supplier vendor")
_WEAK_LABELS = ("number", "no", "reference", "email", "description", "summary", "slug", "code", "url")
_CODED = re.compile(
    r"(?<![\w-])(-?\d+(?=\s*[=:])|[A-Z]{1,3}(?=\s*[=:])|[A-Z](?= [a-z]+(?:,|$)))"
    r"\s*[=:]?\s*([^\W\d][\w -]*?)\s*(?=[,;.()]|\s-?\w+\s*[=:]|$)"
)


def is_numeric(column: Column) -> bool:
    return column.kind in (Kind.INTEGER, Kind.NUMBER)


def is_identifier(column: Column) -> bool:
    return name_words(column.name)[-1:] in (("id",), ("uuid",), ("uid",))


def is_cents(column: Column) -> bool:
    is_told = re.match(r"(?:in |[a-z]{3} |euro )?(?:cents|pence)\b", column.comment, re.IGNORECASE)
    return is_numeric(column) and (column.name.lower().endswith(("cents", "pence")) or bool(is_told))


def is_money(column: Column) -> bool:
    return is_numeric(column) and bool(stems(column.name) & _MONEY) and not is_identifier(column)


def is_unreadable(column: Column) -> bool:
    return column.type.lower().startswith(("tsvector", "bytea", "blob", "longblob", "vector"))


def is_state(column: Column) -> bool:
    return bool(stems(column.name) & stems("status state stage"))


def is_year(column: Column) -> bool:
    return column.kind is not Kind.TIME and "year" in name_words(column.name)


def is_additive(column: Column) -> bool:
    """Whether adding it up is the evident way to state it for many rows."""
    words = stems(column.name)
    if name_words(column.name)[-1:] in (("number",), ("no",)) or is_identifier(column):
        return False  # a serial number
    counts_something = is_numeric(column) and any(singular(word) != word for word in name_words(column.name))
    return is_numeric(column) and bool(words & _ADDITIVE or counts_something) and not words & _NOT_ADDITIVE


def may_be_a_rate(column: Column) -> bool:
    """A `discount` of 0.1 is a tenth, and tenths don't add up."""
    words = stems(column.name)
    is_bare = words <= stems("discount margin") and not is_cents(column)
    return is_bare or bool(words & stems("ratio percent pct"))


def is_creation(column: Column) -> bool:
    return column.kind is Kind.TIME and bool(stems(column.name) & _CREATION)


def is_milestone(column: Column) -> bool:
    """A time that is set once something has happened to the row: `shipped_at`."""
    is_done = any(map(is_past, name_words(column.name))) and not stems(column.name) & _PLANS
    return column.kind is Kind.TIME and is_done and not is_creation(column)


def may_lie_ahead(column: Column) -> bool:
    """As `starts_at` and `due_on` may, so that a count for this week is not one "so far"."""
    is_done = is_creation(column) or is_milestone(column)
    return not is_done and bool(
        stems(column.name) & (_PLANS | stems("start begin end due expires until next renews"))
    )


def is_counter(column: Column) -> bool:
    """A running figure, which holds no history."""
    return bool(stems(column.name) & _COUNTERS or stems(column.comment) & stems("counter lifetime running"))


def is_whole_flag(column: Column) -> bool:
    """A yes or no that is stored as 1 or 0."""
    words = name_words(column.name)
    named_so = words[:1] in (("is",), ("has",)) or words in (("enabled",), ("active",))
    named_so |= column.is_binary and len(words) == 1 and is_past(words[0])
    return column.kind is Kind.INTEGER and named_so and not coded_values(column)


def holds_firms(table: Table) -> bool:
    return bool(stems(" ".join(name_words(table.name)[-1:])) & _FIRMS)


def is_bookkeeping(table: Table) -> bool:
    """A framework's record of its own migrations."""
    return bool(
        re.search(r"migration|schema_history|sequelizemeta|ar_internal|alembic|changelog", table.name, re.I)
    )


def occasions(table: Table) -> list[Column]:
    """When its rows take place, as opposed to when they were put on file."""
    times = (column for column in table.columns if column.kind is Kind.TIME and not column.nullable)
    return [column for column in times if stems(column.name) & stems("start begin scheduled arrival entered")]


def holds_people(table: Table) -> bool:
    names = {"".join(name_words(column.name)) for column in table.columns}
    return any(map(is_person, name_words(table.name)[-1:])) or {"firstname", "lastname"} <= names


def coded_values(column: Column) -> dict[str, str | int]:
    """The codes that a comment explains, as in "0=open, 1=closed"."""
    pairs = _CODED.findall(column.comment)
    if len(pairs) < 2 or column.kind not in (Kind.INTEGER, Kind.TEXT):
        return {}
    return {label: int(code) if is_numeric(column) and code[-1].isdigit() else code for code, label in pairs}


def code_labels(column: Column) -> dict[str, str]:
    """The other way round, with each code as text."""
    return {str(code): label for label, code in coded_values(column).items()}


def labels(table: Table) -> tuple[Column, ...]:
    """The columns by which people know a row."""
    own = "".join(singular(word) for word in name_words(table.name)[-1:])
    texts = {"".join(name_words(column.name)): column for column in table.columns if column.kind is Kind.TEXT}

    def first(names: tuple[str, ...]) -> tuple[Column, ...]:
        spellings = (spelling for name in names for spelling in (name, own + name))
        return next(((texts[spelling],) for spelling in spellings if spelling in texts), ())

    given, family = first(("firstname", "givenname", "fname")), first(("lastname", "surname", "lname"))
    endings = [column for name, column in texts.items() if name.endswith(("name", "title"))]
    return (
        first(_LABELS[:3])
        or (given + family if given and family else ())
        or first((*_LABELS, own))
        or (tuple(endings) if len(endings) == 1 and not endings[0].repeats else ())
        or first(_WEAK_LABELS)
        or tuple(column for column in texts.values() if column.unique and not is_identifier(column))[:1]
    )


def may_mark_deletion(column: Column) -> bool:
    """With no sample to go by: a number or a text may hold a flag or a time, if it is named as one."""
    is_named_so = bool(stems(column.name) & {*TIME_WORDS, "is", stem("deleted")})
    return _names_deletion(column.name) and (is_named_so or column.kind in (Kind.BOOLEAN, Kind.TIME))


def _names_deletion(name: str) -> bool:
    words = stems(name) - TIME_WORDS - {"is"}
    return bool(words) and words <= _DELETION


def deletion_mark(table: Table) -> Column | None:
    for column in table.columns:
        marks = column.kind is Kind.BOOLEAN or (column.kind is Kind.TIME and column.nullable)
        if marks and _names_deletion(column.name):
            return column
    return None


def departure(table: Table) -> Column | None:
    """When a person left, or a subscription ended."""
    is_lasting = holds_people(table) or holds_firms(table) or stems(table.name) & stems("subscription seat")
    ends = [c for c in table.columns if c.kind is Kind.TIME and c.nullable and stems(c.name) & _DEPARTURE]
    return ends[0] if is_lasting and len(ends) == 1 else None


def is_recurring(column: Column) -> bool:
    return bool(stems(column.name) & stems("mrr arr monthly salary deposit"))


def money_columns(table: Table) -> list[Column]:
    """What "how much" could mean; a plain total or amount outranks its parts."""
    money = list(filter(is_money, table.columns))
    whole = stems(f"total amount cents grand {table.name}")
    return [column for column in money if stems(column.name) <= whole] or money


def time_columns(table: Table) -> list[Column]:
    """When a row "is", if the question has no verb to say. More than one means that it is unclear."""
    times = [c for c in table.columns if c.kind is Kind.TIME and not stems(c.name) & _ASIDE]
    own = TIME_WORDS | stems(table.name) | {"of", *map(verb_of, name_words(table.name))}
    named = [c for c in times if stems(c.name) <= own]
    occurring = [c for c in times if stems(c.name) & (stems("issued") if c.nullable else _OCCURRENCE)]
    created = [c for c in times if is_creation(c)]
    required = [c for c in times if not c.nullable and c not in created]
    return named or occurring or [*filter(is_milestone, required)] or required + created or times


def is_happening(table: Table) -> bool:
    """Its rows are things that happen, such as orders, and not things that last, such as products."""
    named = any("".join(name_words(column.name)).endswith("name") for column in labels(table))
    return bool(time_columns(table)) and not named


def by_interest(tables: Iterable[Table]) -> list[Table]:
    """Those of things that happen first, and the largest of them first."""
    return sorted(tables, key=lambda table: (not is_happening(table), -table.rows))


def takings(table: Table) -> Column | None:
    """The amount of a sale, in a table of sales."""
    is_sales = stems(" ".join(name_words(table.name)[-1:])) & _SALES or stems(table.name) == stems("purchase")
    money = (
        money_columns(table) if is_sales and "purchaseorder" not in "".join(name_words(table.name)) else []
    )
    return money[0] if len(money) == 1 else None


def is_void(label: str) -> bool:
    return bool(stems(label) & _VOID)


def void_states(table: Table) -> tuple[Column | None, dict[str, str | int]]:
    """The status column, and by label those of its values in which a sale brought nothing in."""
    for column in filter(is_state, table.columns):
        states = coded_values(column) or {value: value for value in column.values}
        if void := {label: code for label, code in states.items() if is_void(label)}:
            return column, void
    return None, {}
