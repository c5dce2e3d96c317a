"""Whether a query may run the code that it calls, by name or through an operator or a cast."""

import re

from agent.errors import QueryError, RefusedError
from agent.guard.access import Access
from agent.guard.expressions import Call, Findings
from agent.guard.functions import ALLOWED, SYNTAX, UNSAFE
from agent.guard.statement import Tokens, walk
from agent.sources.schema import EVERY_QUERY

# A cast to one of these looks a name up in the system catalogs.
_CATALOG_TYPE = re.compile(
    r"_?(reg(class|role|namespace|proc|procedure|oper|operator|type|collation)|aclitem)"
)


def check_calls(tokens: Tokens, found: Findings, access: Access) -> list[int]:
    """Refuse what is not allowed. Gives the position of each call that must be pinned to the built-in."""
    schema = access.schema
    types = found.types | {call.name for call in found.calls}
    if schema.dialect == "postgres" and (names := sorted(filter(_CATALOG_TYPE.fullmatch, types))):
        raise RefusedError(f"The type {names[0]} reads the system catalogs, so it may not be used.")
    spellings = {EVERY_QUERY} | {token.symbol or token.word for token in walk(tokens)}
    hidden_calls = [schema.operators.get(s, ()) for s in spellings] + [schema.casts.get(t, ()) for t in types]
    if refused := access.refused_function(function for functions in hidden_calls for function in functions):
        raise RefusedError(
            f"An operator or a cast here may run the function {refused}, which is not in allow_functions."
        )
    return [call.token.start for call in found.calls if _needs_pin(call, access) and call.token]


def _needs_pin(call: Call, access: Access) -> bool:
    """Only the server knows whether `upper(x)` is its own or a user's overload, unless we say which."""
    schema, name = access.schema, call.name
    if name.lower() in access.extra_functions or (call.token is None and name not in schema.functions):
        return False
    is_listed = name in ALLOWED[schema.dialect]
    is_syntax = name in SYNTAX and call.token is not None and call.token.word == name
    exists = name in schema.functions or name.startswith("pragma_")
    if not is_listed and not is_syntax and not exists and name not in UNSAFE.get(schema.dialect, ()):
        raise QueryError(f"function {name} does not exist")
    if schema.dialect == "mysql":  # a quoted or qualified name, or a space, may reach a stored function
        is_plain = call.token is not None and call.token.word == name and not call.schema
        if not is_plain or name in schema.functions:
            raise _not_allowed(name)
    searched = {call.schema} if call.schema else {"pg_catalog", *schema.search_path}
    overloads = searched & schema.custom_functions.get(name, set())
    can_pin = is_listed and call.token and not call.schema and "pg_catalog" not in overloads
    if not (is_listed or is_syntax) or (overloads and not can_pin):
        raise _not_allowed(name)
    return bool(overloads)


def _not_allowed(name: str) -> RefusedError:
    return RefusedError(f"The function {name} is not allowed; the owner can add it to allow_functions.")
