"""The request and the responses of `POST /ask`."""

import json
from collections.abc import AsyncIterable

from fastapi import Response
from pydantic import BaseModel, Field

from adapters.http.exchange import event_stream
from adapters.json_answer import json_line
from agent.answer import Answer, Event, Status


class AskRequest(BaseModel, extra="forbid"):
    question: str
    conversation: str | None = Field(default=None, max_length=200)
    user: str | None = Field(default=None, max_length=200)
    fresh: bool = False
    stream: bool = False


async def answer(events: AsyncIterable[Event], *, stream: bool) -> Response:
    if stream:
        return event_stream(_as_event(event) async for event in events)
    for event in [event async for event in events]:
        if isinstance(event, Answer):
            code = 503 if event.status is Status.ERROR else 200
            return Response(json_line(event), code, media_type="application/json")
    return Response(status_code=204)  # the client has hung up


def _as_event(event: Event) -> str:
    data = json_line(event) if isinstance(event, Answer) else json.dumps({"text": event.text})
    return f"event: {type(event).__name__.lower()}\ndata: {data}"
