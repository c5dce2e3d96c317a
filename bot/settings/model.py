"""Every setting. Those of the agent and the digests are declared beside their code."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    PrivateAttr,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)
from tzlocal import get_localzone_name

from agent.explore.options import ExploreOptions
from agent.models.options import ModelOptions
from agent.options import Options, shaped
from agent.question import matches
from agent.read.glossary import Glossary
from agent.sources.options import Limits, SourceOptions
from agent.tools.options import KubernetesOptions, PictureOptions, PrometheusOptions, TaskOptions
from bot.settings.http import HttpOptions
from bot.settings.mistakes import ENV_PREFIX
from digests.definition import AlertOptions, DigestOptions, Name

DEFAULT_FILE = Path("rowcall.toml")
_TOOLS = ("prometheus", "kubernetes", "tasks")
_STAND_INS = ("1087968824", "136817688", "777000")


def _read_ids(ids: object) -> list[str]:
    """A list, one id, or several in a variable: `U123, 456`."""
    return [one for one in re.split(r"""[\s,\[\]()"']+""", str(ids)) if one]


def _check_id(one: str) -> str:
    if not re.fullmatch(r"-?\d+|[A-Z][A-Z0-9]+", one):
        raise ValueError("list ids, not names; the bot tells a stranger which id to give you")
    if one in _STAND_INS:
        raise ValueError(f"{one} is shared by everyone who is anonymous in Telegram; allow the chat instead")
    return one


def _read_zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name or _machine_zone()))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("set it, or TZ, to a zone's name such as Europe/Berlin or UTC") from None


def _machine_zone() -> str:
    name = os.getenv("TZ", "").removeprefix(":")
    # tzlocal would pass over a mistyped TZ in silence.
    return name if name and not name.startswith("/") else get_localzone_name() or "UTC"


Ids = Annotated[tuple[Annotated[str, AfterValidator(_check_id)], ...], NoDecode, BeforeValidator(_read_ids)]


class AccessOptions(Options):
    users: Ids = ()
    chats: Ids = ()
    admins: Ids = ()
    messages_per_minute: int = Field(default=30, ge=0, le=600)
    log_days: int = Field(default=90, ge=1, le=36_500)


class RightsOptions(Options):
    chats: Ids
    sources: tuple[str, ...] | None = None
    tables: tuple[str, ...] | None = None
    hide_columns: tuple[str, ...] = ()


def _check_command(name: str) -> str:
    if not re.fullmatch(r"/?[\w-]{1,31}", name):
        raise ValueError("give one word, such as /ask")
    return "/" + name.lower().removeprefix("/")


class SlackOptions(Options):
    bot_token: Annotated[SecretStr, shaped(r"(?a)xoxb-[\w-]+", "use the bot token, which starts with xoxb-")]
    app_token: Annotated[
        SecretStr, shaped(r"(?a)xapp-[\w-]+", "use an app-level token, which starts with xapp-")
    ]
    command: Annotated[str, AfterValidator(_check_command)] = "/ask"
    api_url: HttpUrl = HttpUrl("https://slack.com/api")

    @property
    def login(self) -> tuple[str, str]:
        return self.bot_token.get_secret_value(), str(self.api_url)


class TelegramOptions(Options):
    token: Annotated[
        SecretStr, shaped(r"(?a)\d+:[\w-]+", "copy the whole token from @BotFather, digits first")
    ]
    api_url: HttpUrl = HttpUrl("https://api.telegram.org")
    webhook_url: HttpUrl | None = None
    webhook_host: str = "127.0.0.1"
    webhook_port: int = Field(default=8081, ge=1, le=65535)

    @property
    def login(self) -> tuple[str, str]:
        return self.token.get_secret_value(), str(self.api_url)


class GotifyOptions(Options):
    url: HttpUrl
    token: Annotated[SecretStr, shaped(r"[!-~]+", "copy an application's token from Gotify's Apps page")]
    priority: int = Field(default=5, ge=0, le=10)

    @property
    def login(self) -> tuple[str, str]:
        return self.token.get_secret_value(), str(self.url)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX,
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
    )

    timezone: Annotated[ZoneInfo, BeforeValidator(_read_zone)] = Field(default_factory=str)  # type: ignore[assignment]
    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Path("~/.rowcall")
    redis_url: SecretStr | None = None
    store_url: SecretStr | None = None
    sources: dict[str, SourceOptions] = {}
    limits: Limits = Limits()
    models: ModelOptions = Field(default_factory=dict)  # type: ignore[assignment]  # reads OLLAMA_HOST late
    glossary: Glossary = Glossary()
    explore: ExploreOptions | None = None
    pictures: PictureOptions | None = None
    prometheus: PrometheusOptions | None = None
    kubernetes: KubernetesOptions | None = None
    tasks: dict[Name, TaskOptions] = {}
    access: AccessOptions = AccessOptions()
    rights: dict[str, RightsOptions] = {}
    slack: SlackOptions | None = None
    telegram: TelegramOptions | None = None
    http: HttpOptions | None = None
    gotify: dict[str, GotifyOptions] = {}
    digests: dict[Name, DigestOptions] = {}
    alerts: dict[Name, AlertOptions] = {}
    _file: Path = PrivateAttr(default=DEFAULT_FILE)

    @property
    def file(self) -> Path:
        """That these were read from, or would have been."""
        return self._file.resolve()

    @field_validator(*_TOOLS)
    @classmethod
    def _is_no_sources_name(cls, tool: object, info: ValidationInfo) -> object:
        if tool and info.field_name in [name.lower() for name in info.data.get("sources", ())]:
            raise ValueError(f"{info.field_name} is a source's name too; rename the source")
        return tool

    @field_validator("rights")
    @classmethod
    def _rights_are_clear(
        cls, rights: dict[str, RightsOptions], info: ValidationInfo
    ) -> dict[str, RightsOptions]:
        chats = Counter(chat for options in rights.values() for chat in set(options.chats))
        if twice := [chat for chat, count in chats.items() if count > 1]:
            raise ValueError(f"{twice[0]} is in two of its tables; keep it in one")
        sources = [name.lower() for name in info.data.get("sources", ())]
        sources += [tool for tool in _TOOLS if sources and info.data.get(tool)]
        for pattern in (pattern for options in rights.values() for pattern in options.sources or ()):
            if sources and not matches((pattern,), *sources):
                raise ValueError(f"there is no source {pattern}; name one of {', '.join(sources)}")
        return rights

    @field_validator("alerts")
    @classmethod
    def _names_are_free(
        cls, alerts: dict[str, AlertOptions], info: ValidationInfo
    ) -> dict[str, AlertOptions]:
        if shared := alerts.keys() & info.data.get("digests", {}).keys():
            raise ValueError(f"{min(shared)} is a digest's name too; rename one of them")
        return alerts

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    def on_database(self, url: str, description: str = "") -> "Settings":
        """This one database in place of the sources, apart from the Redis that holds their results."""
        source = SourceOptions(url=SecretStr(url), description=description)
        return self.model_copy(update={"sources": {"database": source}, "redis_url": None})

    def with_max_rows(self, max_rows: int) -> "Settings":
        return self.model_copy(update={"limits": self.limits.model_copy(update={"max_rows": max_rows})})
