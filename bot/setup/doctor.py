"""The body of `rowcall doctor`. It sends nobody a message."""

from contextlib import AsyncExitStack
from uuid import uuid4

from adapters.posts import Destination
from agent.agent import Agent
from agent.answer import Status
from agent.cache.store import open_cache
from agent.errors import RowcallError
from agent.plan.plan import Plan
from agent.question import Rights
from agent.read.glossary import NO_GLOSSARY
from agent.sources.options import SourceOptions
from bot.access import check_clients, idle_patterns
from bot.settings import env_file
from bot.settings.model import Settings
from bot.setup.checklist import Checklist
from bot.setup.digests import check_digests
from bot.setup.models import check_models
from bot.setup.platforms import check_destination, check_gotify, check_slack, check_telegram
from bot.setup.survey import survey
from bot.store.digests import DigestStore
from bot.teaching.lessons import AsTaught
from bot.wiring import make_reporter, open_services, open_store


async def doctor(settings: Settings, *, use_models: bool) -> int:
    if not settings.sources:
        raise RowcallError("No database is set: run `rowcall init`, or give --config FILE or --db URL.")
    checklist = Checklist()
    checklist.ok("settings", f"They are valid; days begin in {settings.timezone.key}.")
    with checklist.trying("http"):
        check_clients(settings)
    if env_file.is_public():
        checklist.warn(".env", "Every user of this machine can read it: run `chmod 600 .env`.")
    for name, options in settings.sources.items():
        with checklist.trying(f"source {name}"):
            await _check_source(name, options, settings, checklist)
    if settings.redis_url:
        await checklist.check("redis", _check_redis(settings.redis_url.get_secret_value()))
    await _check_platforms(settings, checklist)
    await _check_answers(settings.model_copy(update={"redis_url": None}), checklist)
    if use_models:  # last, since loading one can take minutes
        await check_models(settings.models, checklist)
    print(f"\n{checklist.failures} failed." if checklist.failures else "\nNothing failed.")
    return 1 if checklist.failures else 0


async def _check_source(name: str, options: SourceOptions, settings: Settings, checklist: Checklist) -> None:
    found = await survey(name, options, settings.limits)
    checklist.ok(f"source {name}", found.summary)
    checklist.detail(f"Hidden columns: {', '.join(found.hidden) or 'none'}.")
    for reason, tables in found.left_out.items():
        checklist.detail(f"Left out, since {reason}: {', '.join(tables)}.")
    for setting, pattern in found.idle_patterns(options):
        checklist.warn(f"source {name}", f'"{pattern}" in {setting} names nothing: check its spelling.')


async def _check_redis(url: str) -> str:
    """By two clients, since one that can't reach Redis would answer from its own memory."""
    key, writer, reader = f"doctor:{uuid4().hex}", open_cache(url), open_cache(url)
    try:
        await writer.set(key, "here", ttl_s=30)
        if not await reader.get(key):
            raise RowcallError(
                "It keeps nothing: check that it is running, and `redis_url` and its password."
            )
    finally:
        await writer.close()
        await reader.close()
    return "It keeps what it is given."


async def _check_platforms(settings: Settings, checklist: Checklist) -> None:
    if settings.slack:
        await checklist.check("slack", check_slack(settings.slack))
    if settings.telegram:
        await checklist.check("telegram", check_telegram(settings.telegram))
    for name, options in settings.gotify.items():
        await checklist.check(f"gotify {name}", check_gotify(name, options))
    access = settings.access
    if not (settings.slack or settings.telegram):
        checklist.warn("chat", "Neither Slack nor Telegram is set up: see docs/slack.md or docs/telegram.md.")
    elif not (access.users or access.chats or access.admins or settings.rights):
        checklist.warn("access", "Nobody may ask yet: message the bot, and add your id to access.admins.")
    for admin in access.admins:
        to = Destination("telegram" if admin.isdecimal() else "slack", admin)
        if getattr(settings, to.platform):
            await checklist.check(f"admin {admin}", check_destination(settings, to))


async def _check_answers(settings: Settings, checklist: Checklist) -> None:
    """The store, glossary, tools and digests. Each is still tested if one before it fails."""
    async with AsyncExitStack() as stack:
        store, services = None, None
        with checklist.trying("store"):
            database = await stack.enter_async_context(open_store(settings, "look"))
            store = DigestStore(database)
            checklist.ok("store", f"It can be written ({database.place}).")
        taught = None if store else AsTaught(NO_GLOSSARY)
        if settings.glossary != NO_GLOSSARY:
            with checklist.trying("glossary"):
                services = await stack.enter_async_context(open_services(settings, taught=taught))
                if not await services.source_problems():  # or else it can't be told
                    checklist.ok("glossary", "Every entry fits the data.")
        with checklist.trying("digests and rights"):
            bare = settings.model_copy(update={"glossary": NO_GLOSSARY})
            services = services or await stack.enter_async_context(open_services(bare, taught=taught))
            await _check_tools(settings, services.agent, checklist)
            await check_digests(settings, make_reporter(settings, services), store, checklist)
            for pattern in await idle_patterns(settings, services.agent):
                checklist.warn("rights", pattern)


async def _check_tools(settings: Settings, agent: Agent, checklist: Checklist) -> None:
    for name, query in (("prometheus", "vector(1)"), ("kubernetes", "unhealthy pods")):
        if getattr(settings, name):
            answer = await agent.run(Plan(source=name, sql=query), Rights())
            if answer.status is Status.ANSWERED:
                checklist.ok(name, "It answers.")
            else:
                checklist.fail(name, answer.text)
