"""The bodies of `rowcall digest list`, `preview` and `send`. Each returns its exit code."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from adapters.messages import Reply, Style
from adapters.posts import Page
from adapters.terminal import Terminal
from bot.settings.model import Settings
from bot.wiring import open_book, open_services
from digests.book import Book
from digests.listing import outcome
from digests.records import State


async def list_digests(settings: Settings) -> int:
    async with _book(settings) as book:
        pages = await book.listing()
    _show(pages)
    if not pages:
        Terminal().say(
            "There are no digests or alerts: add [digests.NAME] to the settings, or make one in chat."
        )
    return 0


async def preview(settings: Settings, name: str) -> int:
    async with _book(settings) as book:
        pages, all_ran = await book.preview(name)
    _show(pages)
    return 0 if all_ran else 1


async def send(settings: Settings, name: str) -> int:
    async with _book(settings) as book:
        deliveries = await book.send(name)
    for delivery in deliveries:
        Terminal().say(f"To {delivery.destination}: it {outcome(delivery)}")
    return 0 if all(delivery.state is State.SENT for delivery in deliveries) else 1


def _show(pages: Iterable[Page]) -> None:
    terminal = Terminal()
    for number, part in enumerate(part for page in pages for part in page):
        if number and part.style is Style.TITLE:
            print()
        terminal.show(Reply(page=(part,)))


@asynccontextmanager
async def _book(settings: Settings) -> AsyncIterator[Book]:
    async with open_services(settings, use_models=False) as services, open_book(settings, services) as book:
        yield book
