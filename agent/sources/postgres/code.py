"""The functions of a PostgreSQL database, and the ways to run one without naming it."""

from collections import defaultdict
from collections.abc import Iterable

from agent.sources.driver import Rows
from agent.sources.names import vocabulary
from agent.sources.schema import EVERY_QUERY, Function, reachable

FIRST_CUSTOM_OID = 16384


# Keywords that stand for an operator, and other spellings of built-in types.
_COMPARING = ("in", "case", "nullif", "distinct", "using", "natural")
_SPELLINGS = {
    "=": _COMPARING,
    "<>": ("!=", "in"),
    **dict.fromkeys(("<", "<=", ">", ">="), ("between",)),
    **dict.fromkeys(("~~", "!~~"), ("like",)),
    **dict.fromkeys(("~~*", "!~~*"), ("ilike",)),
    **dict.fromkeys(("~", "!~"), ("similar",)),
    "bool": ("boolean",),
    "int2": ("smallint",),
    "int4": ("int", "integer"),
    "int8": ("bigint",),
    "float4": ("real", "float"),
    "float8": ("double", "float"),
    "numeric": ("decimal", "dec"),
    **dict.fromkeys(("bpchar", "varchar"), ("char", "character", "nchar", "national")),
    "varbit": ("bit",),
    "timestamptz": ("timestamp",),
    "timetz": ("time",),
}
_COMMON_OPERATORS = vocabulary("= <> < <= > >= + - * / % || ~~ !~~ ~~* !~~* ~ !~")
_ASSIGNED_IN_QUERIES = ("bool", "int4", "int8")  # conditions, subscripts and LIMIT


class Code:
    """Only the server knows which overload an operator or a cast resolves to, so we err on the safe side.

    One on a custom type is charged to whatever holds that type; one on built-in types, to its spelling.
    """

    def __init__(self, types: Rows, functions: Rows, operators: Rows, casts: Rows, checks: Rows) -> None:
        self.names = frozenset(row[2] for row in functions)
        self.row_functions = frozenset(name for _, _, name, _, _, takes_row in functions if takes_row)
        self.custom_functions: dict[str, set[str]] = defaultdict(set)
        self.operators: dict[str, set[Function]] = {}
        self.casts: dict[str, set[Function]] = {}
        self._functions = {}
        for oid, schema, name, custom, routine, _ in functions:
            if custom:
                self.custom_functions[name].add(schema)
            if custom or not routine:
                self._functions[oid] = Function(name, custom)
        self._type_names = {row[0]: row[1] for row in types}
        self._parts = {row[0]: row[-1] for row in types}
        self._on_use: dict[int, set[Function]] = defaultdict(set)  # by any value of the type
        self._on_cast: dict[int, set[Function]] = defaultdict(set)  # by a cast to the type
        for symbol, function, *operands in operators:
            self._charge(function, operands, symbol)
        for source, target, function, context in casts:
            if context == "i" or (context == "a" and self._type_names[target] in _ASSIGNED_IN_QUERIES):
                self._charge(function, [source, target], EVERY_QUERY)
            else:
                self._on_cast[target] |= self.functions([function])
        for domain, _, called, cast_to in checks:
            self._on_cast[domain] |= self.functions(called)
            self._parts[domain] = self._parts[domain] + cast_to
        if any(self._on_use.values()) or any(self._on_cast.values()):
            for oid, name in self._type_names.items():
                _file(self.of_values([oid]) | self.of_casts([oid]), name, self.casts)

    def functions(self, oids: Iterable[int]) -> set[Function]:
        return {self._functions[oid] for oid in oids if oid in self._functions}

    def of_values(self, types: Iterable[int]) -> set[Function]:
        """What merely handling values of these types may run."""
        return self._within(types, self._on_use)

    def of_casts(self, types: Iterable[int]) -> set[Function]:
        return self._within(types, self._on_cast)

    def _within(self, types: Iterable[int], charged: dict[int, set[Function]]) -> set[Function]:
        within = reachable(types, lambda oid: self._parts.get(oid, ()))
        return {function for oid in within for function in charged.get(oid, ())}

    def _charge(self, function: int, types: list[int], spelling: str) -> None:
        custom = [oid for oid in types if oid >= FIRST_CUSTOM_OID]
        for oid in custom:
            self._on_use[oid] |= self.functions([function])
        # A literal or a value of the base type can pass for a custom type, where no built-in operator fits.
        if not custom or (spelling != EVERY_QUERY and spelling not in _COMMON_OPERATORS):
            _file(self.functions([function]), spelling, self.operators)


def _file(functions: set[Function], name: str, index: dict[str, set[Function]]) -> None:
    if functions:
        for spelling in (name, *_SPELLINGS.get(name, ())):
            index.setdefault(spelling, set()).update(functions)
