"""Tries each digest and alert as each of its destinations would get it, and sends nothing."""

from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

from adapters.posts import Destination
from agent.errors import RowcallError
from bot.access import destination_rights
from bot.settings.model import Settings
from bot.setup.checklist import Checklist
from bot.setup.platforms import check_destination
from digests.chats import Chats
from digests.records import Digest, Memory, Store
from digests.reporter import Reporter
from digests.schedule import runs_after


async def check_digests(
    settings: Settings, reporter: Reporter, store: Store | None, checklist: Checklist
) -> None:
    now = datetime.now(UTC)
    stored = {digest.name: digest for digest in await store.digests()} if store else {}
    digests = [digest for digest in stored.values() if not digest.from_file]
    for name, definition in (settings.digests | settings.alerts).items():
        if name in stored and not stored[name].from_file:
            checklist.fail(name, "It was also made in chat: give the one in the settings another name.")
        zone = ZoneInfo(definition.timezone) if definition.timezone else settings.timezone
        digests.append(Digest(name=name, definition=definition, zone=zone, next_run=None))

    rights_of = partial(destination_rights, settings)
    for digest in digests:
        subject = f"{digest.kind} {digest.name}"
        if digest.name in stored and not stored[digest.name].next_run:
            checklist.warn(
                subject, f"It is paused: in chat, an admin can type `digest resume {digest.name}`."
            )
        else:
            due = next(runs_after(digest.definition.schedule, digest.zone, now)).astimezone(digest.zone)
            checklist.ok(subject, f"It next runs on {due:%a %Y-%m-%d at %H:%M}, {digest.zone.key}.")
        for to in digest.definition.to:
            with checklist.trying(f"{subject} to {to}"):
                address = Destination.parse(to)
                # The store knows of a group that is allowed by its former id.
                rights = await Chats(store, {}, rights_of, ()).rights(to) if store else rights_of(address)
                await checklist.check(f"{subject} to {to}", check_destination(settings, address))
                report = await reporter.report(digest, now, rights, Memory())
                if errors := dict.fromkeys(found.error for found in report.measurements if found.error):
                    raise RowcallError(" ".join(errors))
                checklist.detail("Every metric runs, with the rights of that chat.")
