"""Wording for a wrong setting. It never quotes a value, which may be a secret."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from agent.errors import RowcallError

ENV_PREFIX = "ROWCALL_"
ANY_NAME = "NAME"  # stands for a key of the user's choice, as in `sources.NAME.url`

_MANUAL = "docs/settings.md lists the settings"
_NAMED_TABLES = ("sources", "rights", "gotify", "digests", "alerts", "tasks")
_ADVICE = {
    "tuple_type": 'write a list, like ["a", "b"]',
    "string_type": "write it in quotes",
}


def setting_names(annotation: Any, prefix: str = "") -> Iterator[str]:
    """Every table and setting under a type, as dotted names."""
    if get_origin(annotation) is dict:
        yield from setting_names(get_args(annotation)[1], f"{prefix}{ANY_NAME}.")
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from setting_names(field.annotation, f"{prefix}{name}.")
    else:
        for argument in get_args(annotation):
            yield from setting_names(argument, prefix)


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """The first mistake. A mistyped name comes first, since it also makes the right one look missing."""
    mistake = min(error.errors(), key=lambda mistake: mistake["type"] != "extra_forbidden")
    path = [part for part in mistake["loc"] if isinstance(part, str) and part != "[key]"]
    name = ".".join(path)
    if mistake["type"] == "extra_forbidden":
        nearest = _nearest(path, model)
        return f"There is no setting `{name}`; " + (
            f"did you mean `{nearest}`?" if nearest else f"{_MANUAL}."
        )
    if mistake["type"] == "missing":
        return f"The setting `{name}` is missing: add it to the settings file, or set {_variable(name)}."
    if path[0] in _NAMED_TABLES and len(path) == 2 and mistake["type"] == "model_type":
        return f"The setting `{name}` is misplaced: put it in a table that you name, [{path[0]}.NAME]."
    if mistake["type"] in ("model_type", "dict_type"):
        return f"`{name}` is a table: write its settings below [{name}], or as {_variable(name)}__NAME."
    advice = _ADVICE.get(mistake["type"]) or mistake["msg"].removeprefix("Value error, ")
    return f"The setting `{name}` is wrong: {advice.replace('Input should', 'it should').rstrip('.')}."


def check_variables(variables: Iterable[str], model: type[BaseModel]) -> None:
    """Refuse a near miss only: Kubernetes, for one, sets ROWCALL_PORT and the like by itself."""
    for variable in variables:
        path = variable.lower().removeprefix(ENV_PREFIX.lower()).split("__")
        if not variable.upper().startswith(ENV_PREFIX) or path[0] in model.model_fields:
            continue
        names = [
            name.replace(ANY_NAME, path[1] if len(path) > 1 else ANY_NAME) for name in setting_names(model)
        ]
        typed = "_".join(path)
        for nearest in _closest(typed, {name.replace(".", "_").lower(): name for name in names}, 0.8):
            raise RowcallError(f"There is no setting {variable}; did you mean {_variable(nearest)}?")


def _nearest(path: list[str], model: type[BaseModel]) -> str | None:
    """The right name in the wrong table, or else the nearest name in this one."""
    *table, typed = path
    names = [name.replace(ANY_NAME, table[1]) if len(table) > 1 else name for name in setting_names(model)]
    here = {name.split(".")[-1]: name for name in names if name.split(".")[:-1] == table}
    deepest_first = sorted(names, key=lambda name: -name.count("."))  # so that the plainest one wins
    anywhere = {name.split(".")[-1]: name for name in deepest_first}
    found = _closest(typed, here, 0.75) or _closest(typed, anywhere, 0.9) or _closest(typed, here, 0.5)
    return found[0] if found else None


def _closest(typed: str, names: dict[str, str], cutoff: float) -> list[str]:
    return [names[match] for match in get_close_matches(typed.lower(), names, n=1, cutoff=cutoff)]


def _variable(name: str) -> str:
    return ENV_PREFIX + name.upper().replace(".", "__")
