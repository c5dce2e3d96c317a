"""Posts to Gotify, as plain text: in Markdown, a stored value could load a remote image."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from adapters.charts import Chart
from adapters.messages import Style
from adapters.posts import DeliveryError, Destination, Post, TryLaterError, retry_after_s


@dataclass(frozen=True)
class Application:
    url: str = field(repr=False)  # with any sub-path
    token: str = field(repr=False)
    priority: int


class GotifySender:
    def __init__(self, applications: Mapping[str, Application]) -> None:
        self._applications = applications
        self._http = httpx.AsyncClient(timeout=20)

    async def send(self, destination: Destination, post: Post) -> None:
        if isinstance(post, Chart):
            raise DeliveryError("Gotify takes no pictures.")
        application, setting = self._applications[destination.chat], f"gotify.{destination.chat}"
        titled = post[0].style is Style.TITLE and len(post) > 1
        lines = ["\n" * (part.style is Style.TITLE) + part.text for part in post[titled:]]
        message = {
            "title": post[0].text if titled else "",
            "message": "\n".join(lines).strip(),
            "priority": application.priority,
            "extras": {"client::display": {"contentType": "text/plain"}},
        }
        try:
            response = await self._http.post(
                f"{application.url.rstrip('/')}/message",
                json=message,
                headers={"X-Gotify-Key": application.token},
            )
        except httpx.HTTPError:
            raise TryLaterError(f"Can't reach Gotify at `{setting}.url`.") from None
        _check(response, setting)

    async def close(self) -> None:
        await self._http.aclose()


def _check(response: httpx.Response, setting: str) -> None:
    status = response.status_code
    with suppress(ValueError, TypeError):
        if status == 200 and "id" in response.json():  # a proxy's login page is a 200 too
            return
    if status in (401, 403):
        raise DeliveryError(f"Gotify rejected `{setting}.token`: use an application's token, not a client's.")
    # Some proxies answer 404 while the server behind them restarts.
    if status in (404, 408, 429) or status >= 500:
        raise TryLaterError(f"`{setting}.url` answered {status}.", retry_after_s(response.headers))
    raise DeliveryError(f"`{setting}.url` did not take the message ({status}): give Gotify's own address.")
