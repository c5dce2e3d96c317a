"""The base of every group of settings, and the kinds of value that several of them take."""

import re
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict, SecretStr


class Options(BaseModel):
    """Rejects unknown keys, so that a mistyped setting is never silently ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


def shaped(pattern: str, advice: str) -> AfterValidator:
    """For text or a secret."""

    def check(value: str | SecretStr) -> str | SecretStr:
        if not re.fullmatch(pattern, value if isinstance(value, str) else value.get_secret_value()):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


def known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("give a time zone such as Europe/Berlin or UTC") from None


ZoneName = Annotated[str, AfterValidator(known_zone)]
Token = Annotated[SecretStr, shaped(r"[!-~]+", "copy it alone, with no spaces or line breaks")]
