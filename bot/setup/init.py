"""The body of `rowcall init`. It writes nothing until every answer has passed its test."""

import os
import re
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import SecretStr

from adapters.posts import Destination
from adapters.prompt import is_interactive
from adapters.values import printable
from agent.errors import RowcallError
from agent.options import known_zone
from agent.read.glossary import NO_GLOSSARY
from agent.sources.options import Limits, SourceOptions
from bot.settings import env_file
from bot.settings.load import load_settings
from bot.settings.model import DEFAULT_FILE, AccessOptions, Settings, SlackOptions, TelegramOptions
from bot.setup.checklist import Checklist
from bot.setup.draft import Choices, draft_settings
from bot.setup.interview import Ask, Given, Interview, options_of
from bot.setup.login import login_sql
from bot.setup.platforms import check_destination, check_slack, check_telegram
from bot.setup.survey import Survey, survey
from bot.teaching.lessons import AsTaught
from bot.wiring import open_services

URL = "ROWCALL_SOURCES__APP__URL"
SLACK_BOT = "ROWCALL_SLACK__BOT_TOKEN"
SLACK_APP = "ROWCALL_SLACK__APP_TOKEN"
TELEGRAM = "ROWCALL_TELEGRAM__TOKEN"


async def init(given: Given, config: Path | None, *, force: bool) -> None:
    file, checklist = config or DEFAULT_FILE, Checklist()
    _require_room(file, force)
    interview = Interview(checklist, interactive=is_interactive())
    saved, exported = env_file.read(), dict(os.environ)
    steps = _Steps(given, interview, checklist, saved | exported)

    url, found = await steps.database()
    await steps.chats()
    secrets = steps.secrets
    os.environ.update(secrets)
    settings = load_settings(Path(os.devnull))  # the variables alone
    choices = await steps.choices(settings)
    if URL not in secrets:
        choices = replace(choices, path=url)
    drafting = settings.on_database(url).model_copy(update={"timezone": ZoneInfo(choices.timezone)})
    async with open_services(drafting, use_models=False, taught=AsTaught(NO_GLOSSARY)) as services:
        text = await draft_settings(choices, services.agent)

    replaced = ", ".join(name for name, value in secrets.items() if _differs(saved.get(name), value))
    if replaced and not (force or await interview.confirm(f"Replace {replaced} in .env?")):
        raise RowcallError(f".env has another {replaced}: add --force to replace it. Nothing was written.")
    _write(file, text, secrets)
    for name, value in secrets.items():
        if _differs(exported.get(name), value):
            checklist.warn(name, "Your shell has another value, which outranks .env: unset it.")
    _say_what_next(file, login_sql(url, found), choices, has_chat=bool(settings.slack or settings.telegram))


class _Steps:
    """Each takes its answers, tests them, and notes those that are secrets."""

    def __init__(
        self, given: Given, interview: Interview, checklist: Checklist, known: dict[str, str]
    ) -> None:
        self.secrets: dict[str, str] = {}
        self._given = given
        self._settle = interview.settle
        self._checklist = checklist
        self._known = known

    async def database(self) -> tuple[str, Survey]:
        prompt = "Database URL (postgresql://user:password@host/name, mysql://..., or a SQLite file)"
        return await self._settle("database", self._try_database, self._secret(prompt, self._given.db, URL))

    async def chats(self) -> None:
        given = self._given
        await self._settle(
            "slack",
            self._try_slack,
            self._secret("Slack bot token, xoxb-... (Enter for no Slack)", given.slack_bot_token, SLACK_BOT),
            self._secret("Slack app-level token, xapp-...", given.slack_app_token, SLACK_APP),
        )
        prompt = "Telegram token from @BotFather (Enter for no Telegram)"
        await self._settle(
            "telegram", self._try_telegram, self._secret(prompt, given.telegram_token, TELEGRAM)
        )

    async def choices(self, settings: Settings) -> Choices:
        async def try_zone(name: str) -> str:
            try:
                return known_zone(name or settings.timezone.key)
            except ValueError as error:
                raise RowcallError(f"That is no zone: {error}.") from None

        async def try_admin(user: str) -> Destination | None:
            admins = options_of(AccessOptions, "access", {}, admins=user).admins
            if len(admins) > 1 or not re.fullmatch(r"\d*|[UW]\w+", user):
                raise RowcallError("Give one user's id, such as U012ABCDEF or 123456789.")
            return await try_chat(user and f"{'telegram' if user.isdecimal() else 'slack'}:{user}")

        async def try_chat(text: str) -> Destination | None:
            if not text:
                return None
            try:
                to = Destination.parse(text)
            except ValueError as error:
                raise RowcallError(f"That is no chat: {error}.") from None
            if to.platform == "gotify" or not getattr(settings, to.platform):
                raise RowcallError(f"{to} can't be reached: name one on a platform whose token you gave.")
            try:
                self._checklist.ok(str(to), await check_destination(settings, to))
            except RowcallError as error:  # the bot may well be invited later
                self._checklist.warn(str(to), str(error))
            return to

        given, has_chat = self._given, settings.slack or settings.telegram
        prompt = f"Time zone (Enter for {settings.timezone.key})"
        zone = await self._settle("time zone", try_zone, Ask(prompt, given.timezone))
        admin = to = None
        if has_chat or given.admin:
            prompt = "Your user id there (Enter if you don't know it; the bot will tell you)"
            admin = await self._settle("admin", try_admin, Ask(prompt, given.admin))
        if has_chat or given.digest_to:
            prompt = "Chat for the digest, slack:ID or telegram:ID; all in it may ask (Enter for none)"
            to = await self._settle("digest", try_chat, Ask(prompt, given.digest_to))
        return Choices(zone, admin, to or admin)

    def _secret(self, prompt: str, option: str | None, variable: str) -> Ask:
        return Ask(prompt, option or self._known.get(variable), secret=True)

    async def _try_database(self, url: str) -> tuple[str, Survey]:
        if not url:
            raise RowcallError("A database is needed: give its URL, as in `rowcall init --db URL`.")
        has_login = "://" in url and not url.lower().startswith("sqlite")
        url = env_file.as_storable(url) if has_login else url
        found = await survey("app", SourceOptions(url=SecretStr(url)), Limits())
        if has_login:
            self.secrets[URL] = url
        elif self._known.get(URL, url) != url:
            raise RowcallError(f"{URL} names another database, and would outrank the file: remove it.")
        self._checklist.ok("database", found.summary)
        self._checklist.detail(f"Hidden columns: {', '.join(found.hidden) or 'none'}.")
        return url, found

    async def _try_slack(self, bot_token: str, app_token: str) -> None:
        if bot_token or app_token:
            options = options_of(SlackOptions, "slack", self._known, bot_token=bot_token, app_token=app_token)
            self._checklist.ok("slack", await check_slack(options))
            self.secrets |= {SLACK_BOT: bot_token, SLACK_APP: app_token}

    async def _try_telegram(self, token: str) -> None:
        if token:
            options = options_of(TelegramOptions, "telegram", self._known, token=token)
            self._checklist.ok("telegram", await check_telegram(options))
            self.secrets[TELEGRAM] = token


def _differs(earlier: str | None, value: str) -> bool:
    return env_file.as_storable(earlier or value) != value


def _require_room(file: Path, force: bool) -> None:
    if file.exists() and not force:
        raise RowcallError(f"{file} exists: edit it and run `rowcall doctor`, or add --force to replace it.")
    if file.is_dir() or not all(os.access(folder, os.W_OK) for folder in (file.parent, Path())):
        raise RowcallError(f"Can't write {file} and .env: use folders that exist, and that you may write to.")


def _write(file: Path, text: str, secrets: dict[str, str]) -> None:
    try:
        if secrets:
            env_file.write(secrets)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise RowcallError(f"Can't write {error.filename or file}: {error.strerror}.") from None
    print(f"\nWrote {file}" + (", and the secrets to .env, which only you can read." if secrets else "."))


def _say_what_next(file: Path, sql: str | None, choices: Choices, *, has_chat: bool) -> None:
    if sql:
        print("\nFor a login that can only read, run this as the database's admin, with your own password in")
        print(f"place of change-me. Then put that login in .env.\n\n{printable(sql)}")
    config = "" if file == DEFAULT_FILE else f", each with --config {file}"
    print(f"\nLook over the glossary in {file}. Then{config}:")
    print("  rowcall pull     downloads the models into Ollama")
    print("  rowcall doctor   tests everything")
    print("  rowcall serve    starts the bot" if has_chat else "  rowcall chat     answers in this terminal")
    if has_chat and not choices.admin:
        print("Message the bot, and add the id that it gives you to access.admins.")
