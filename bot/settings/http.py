"""The [http] table of the settings."""

from typing import Annotated, Self

from pydantic import Field, SecretStr, model_validator

from agent.options import Options, shaped

PREFIX = "http:"  # before a client's name, it stands where a chat's id would


ClientToken = Annotated[
    SecretStr,
    shaped(r"[!-~]{16,}", "use 16 or more characters with no spaces, such as `openssl rand -hex 24` prints"),
]
ClientName = Annotated[str, shaped(r"[\w-]+", "name it with letters, digits, - and _")]


class ClientOptions(Options):
    token: ClientToken
    rights: str | None = None  # the NAME of a [rights.NAME] table


class HttpOptions(Options):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8760, ge=1, le=65535)
    token: ClientToken | None = None
    clients: dict[ClientName, ClientOptions] = Field(default_factory=dict)

    @property
    def chats(self) -> dict[str, ClientOptions]:
        """Every client, by the id that stands for its chat."""
        unnamed = {"default": ClientOptions(token=self.token)} if self.token else {}
        return {PREFIX + name: client for name, client in (unnamed | self.clients).items()}

    @model_validator(mode="after")
    def _tokens_are_clear(self) -> Self:
        if len({client.token for client in self.chats.values()}) < len(self.clients) + bool(self.token):
            raise ValueError("give each client a token of its own, and a name other than default")
        return self
