"""The tools' tables of the settings."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, HttpUrl, PositiveFloat, SecretStr, model_validator

from agent.options import Options, Token, shaped

NAMESPACE = r"[a-z\d][a-z\d-]{0,62}"
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def _check_url(url: SecretStr) -> SecretStr:
    try:
        HttpUrl(url.get_secret_value())
    except ValueError:
        raise ValueError("give an address that starts with http:// or https://") from None
    return url


Url = Annotated[SecretStr, AfterValidator(_check_url)]  # it may hold a password
Namespace = Annotated[str, shaped(NAMESPACE, "a namespace is named in lower-case letters, digits and -")]


class ServiceOptions(Options):
    url: Url
    token: Token | None = None
    token_file: Path | None = None
    ca_file: Path | None = None
    timeout_s: PositiveFloat = 10


class PrometheusOptions(ServiceOptions):
    description: str = "metrics of servers and services, such as CPU, memory, requests, errors and latency"


class KubernetesOptions(ServiceOptions):
    namespaces: tuple[Namespace, ...] = ()


class PictureOptions(Options):
    max_bytes: int = Field(default=5_000_000, ge=1, le=20_000_000)  # Telegram gives a bot no more


class TaskOptions(Options):
    description: str
    command: tuple[str, ...] = ()
    webhook: Url | None = None
    choices: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    timeout_s: PositiveFloat = 60

    @model_validator(mode="after")
    def _is_fixed(self) -> Self:
        if bool(self.command) == bool(self.webhook):
            raise ValueError("give it either a `command` or a `webhook`")
        if not all(self.choices.values()):
            raise ValueError("list at least one value for each of its `choices`")
        named = {name for word in self.command for name in PLACEHOLDER.findall(word)}
        if unlisted := named - self.choices.keys():
            raise ValueError(f"list the values of {{{min(unlisted)}}} in its `choices`")
        if self.command and (unused := self.choices.keys() - named):
            raise ValueError(f"write {{{min(unused)}}} in its `command`, or take it out of `choices`")
        return self
