"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Rejects unknown keys, so that a mistyped setting is never silently ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)
