"""The digest that the demo opens with."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from adapters.posts import Page
from agent.question import Rights
from digests.definition import DigestOptions
from digests.records import Digest, Memory
from digests.reporter import Reporter
from digests.wording import as_pages

MORNING = {
    "title": "A digest, as your team would get it each morning",
    "schedule": "08:00",
    "to": "slack:C0DEMO",
    "metrics": ["comments", "likes", "new users", "top 3 posts by comments"],
}


async def demo_digest(reporter: Reporter, zone: ZoneInfo) -> list[Page]:
    digest = Digest(
        name="morning", definition=DigestOptions.model_validate(MORNING), zone=zone, next_run=None
    )
    return as_pages(await reporter.report(digest, datetime.now(UTC), Rights(), Memory()))
