"""OpenAI's chat completions, as far as a chat page needs them."""

import json
import time
from collections.abc import AsyncIterable, AsyncIterator
from typing import Any
from uuid import uuid4

from fastapi import Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from adapters.http.exchange import event_stream
from adapters.http.markdown import as_markdown
from adapters.messages import Reply, Stage

MODEL = "rowcall"
MODELS = {"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}]}


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    role: str
    content: str | list[_Part] | None = None


class ChatRequest(BaseModel):
    """Any other field, such as the model or its temperature, is passed over."""

    messages: list[_Message]
    stream: bool | None = False
    user: str | None = Field(default=None, max_length=200)

    @property
    def said(self) -> list[str]:
        """By the user, the oldest first."""
        contents = [message.content or "" for message in self.messages if message.role == "user"]
        return [c if isinstance(c, str) else "\n".join(part.text for part in c) for c in contents]


async def completion(replies: AsyncIterable[Reply], *, stream: bool) -> Response:
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": MODEL}
    if stream:
        return event_stream(_chunks(head, replies))
    texts = [as_markdown(reply) async for reply in replies if reply.stage is not Stage.PROGRESS]
    message = {"role": "assistant", "content": "\n\n".join(texts)}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return JSONResponse(head | {"object": "chat.completion", "choices": [choice]})


async def _chunks(head: dict[str, Any], replies: AsyncIterable[Reply]) -> AsyncIterator[str]:
    def chunk(finish_reason: str | None = None, **delta: str) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return "data: " + json.dumps(head | {"object": "chat.completion.chunk", "choices": [choice]})

    yield chunk(role="assistant")
    gap = ""
    async for reply in replies:
        if reply.stage is Stage.PROGRESS:  # as a model's thinking, which a page folds away
            yield chunk(reasoning_content=f"{as_markdown(reply)}\n\n")
        else:
            yield chunk(content=gap + as_markdown(reply))
            gap = "\n\n"
    yield chunk("stop")
    yield "data: [DONE]"
