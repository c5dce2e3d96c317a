"""Two bots with the default settings have the same data_dir."""

import shutil

import pytest

from agent.errors import RowcallError
from bot.settings.load import load_settings
from bot.store.digests import DigestStore
from bot.wiring import open_bot, open_store


@pytest.fixture
def write(home, demo_file):
    def write(folder, digest, token="a", source=demo_file):
        (home / folder).mkdir(exist_ok=True)
        (file := home / folder / "rowcall.toml").write_text(
            f'[sources.blog]\nurl = "{source}"\n[gotify.g]\nurl = "http://127.0.0.1"\ntoken = "{token}"\n'
            f'[digests.{digest}]\nschedule = "8am"\nto = "gotify:g"\nmetrics = "likes"\n'
        )
        return load_settings(file)

    return write


async def serve(settings, **options):
    async with open_bot(settings, **options) as bot:
        await bot.book.adopt_settings()


async def stored(settings):
    async with open_store(settings) as store:
        return [digest.name for digest in await DigestStore(store).digests()]


@pytest.mark.parametrize("differences", [{}, {"token": "b", "source": "other.db"}])
async def test_a_second_bot_is_turned_away_and_the_first_loses_nothing(write, differences):
    await serve(first := write("one", "first"))
    with pytest.raises(RowcallError, match=r"another bot.*one.rowcall\.toml.*own data_dir"):
        await serve(second := write("two", "second", **differences))
    assert await stored(first) == ["first"]
    await serve(second, take_over=True)
    assert await stored(second) == ["second"]


async def test_a_bot_keeps_its_store_through_one_change_at_a_time(write, home):
    await serve(write("one", "first"))
    await serve(write("one", "first", token="b"))
    await serve(write("one", "first", token="b", source="other.db"))
    await serve(write("replica", "first", token="b", source="other.db"))
    shutil.rmtree(home / "replica")
    await serve(moved := write("moved", "renamed", token="b", source="other.db"))
    assert await stored(moved) == ["renamed"]


async def test_a_look_at_a_new_store_does_not_claim_it(write):
    async with open_store(write("tried", "first", token="b", source="other.db"), "look"):
        pass
    await serve(settings := write("one", "first"))
    assert await stored(settings) == ["first"]
