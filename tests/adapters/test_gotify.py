from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from adapters.gotify import Application, GotifySender
from adapters.messages import Part, Style
from adapters.posts import DeliveryError, Destination, TryLaterError
from tests.fakes.gotify import TOKEN, FakeGotify

PAGE = (Part(Style.TITLE, "Morning"), Part(Style.TEXT, "15 comments"))


@pytest.fixture
async def gotify():
    async with FakeGotify() as fake:
        yield fake


async def send(url):
    sender = GotifySender({"phone": Application(TOKEN, url, priority=8)})
    try:
        await sender.send(Destination("gotify", "phone"), PAGE)
    finally:
        await sender.close()


async def test_a_message_under_a_sub_path(gotify):
    await send(f"{gotify.url}/")
    [message] = gotify.messages
    assert (message["title"], message["message"], message["priority"]) == ("Morning", "15 comments", 8)


@pytest.mark.parametrize(
    ("status", "passes"), [(200, False), (302, False), (401, False), (404, True), (502, True)]
)
async def test_what_a_proxy_answers_is_no_delivery(gotify, status, passes):
    gotify.outage = status, {}
    with pytest.raises(DeliveryError, match=r"gotify\.phone") as caught:
        await send(gotify.url)
    assert isinstance(caught.value, TryLaterError) == passes


async def test_retry_after_may_be_a_date(gotify):
    gotify.outage = 503, {"Retry-After": format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)}
    with pytest.raises(TryLaterError) as caught:
        await send(gotify.url)
    assert 3000 < caught.value.wait_s <= 3600


async def test_a_server_that_is_down(closed_port):
    with pytest.raises(TryLaterError, match="Can't reach Gotify"):
        await send(f"http://127.0.0.1:{closed_port}")
