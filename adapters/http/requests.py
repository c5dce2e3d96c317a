"""Reading a request, and refusing one."""

import asyncio
from typing import TypeVar

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException as Refusal
from starlette.requests import ClientDisconnect

BODY_TIMEOUT_S = 30

Body = TypeVar("Body", bound=BaseModel)


async def read_body(request: Request, shape: type[Body], max_bytes: int) -> Body:
    """Not FastAPI's own reading, which has no limit and comes before the token is checked."""
    too_large = HTTPException(413, f"The request is too large: keep it to {max_bytes:,} bytes.")
    if int(request.headers.get("Content-Length", 0)) > max_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > max_bytes:
                    raise too_large
        return shape.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request's body did not arrive: send it again.") from None
    except ValidationError as error:
        mistake = error.errors()[0]
        place = f"`{'.'.join(map(str, mistake['loc'])):.80}`" if mistake["loc"] else "the body, a JSON object"
        raise HTTPException(400, f"Correct {place}: {mistake['msg']}.") from None


async def as_error(_: Request, refusal: Exception) -> JSONResponse:
    """In OpenAI's shape, which its clients show to the user."""
    assert isinstance(refusal, Refusal)
    return JSONResponse({"error": {"message": refusal.detail}}, refusal.status_code, refusal.headers)
