"""The body of `rowcall log`."""

from adapters.terminal import Terminal
from bot.settings.http import PREFIX as HTTP_PREFIX
from bot.settings.model import Settings
from bot.store.audit import AuditStore
from bot.wiring import open_store


async def show_log(
    settings: Settings, count: int, user: str | None, chat: str | None, *, as_json: bool
) -> None:
    async with open_store(settings, "look") as store:
        entries = await AuditStore(store).latest(count, user, chat)
    terminal = Terminal()
    for entry in entries:
        if as_json:
            print(entry.model_dump_json(exclude={"id"}))
            continue
        how = ", ".join(filter(None, (entry.outcome, entry.route, f"{entry.ms:.0f} ms")))
        who = f"{entry.user or 'anonymous'} in {entry.platform}:{entry.chat.removeprefix(HTTP_PREFIX)}"
        terminal.say(f"{entry.at.astimezone(settings.timezone):%F %T}  {who}  {entry.command}: {how}", "bold")
        # Indented and on one line, so that no question can pass for an entry.
        for text, style in ((entry.question, ""), (entry.sql, "cyan")):
            terminal.say(f"  {' '.join(text.split())}" if text else "", style)
    if not entries and not as_json:
        terminal.say("The log has no such entries.")
