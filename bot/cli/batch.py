"""`--batch`: one JSON request a line in, one JSON answer a line out."""

from collections.abc import Awaitable, Callable

from pydantic import BaseModel, ConfigDict, ValidationError

from adapters.json_answer import json_line
from adapters.stdin import piped_lines
from agent.answer import Answer, Status


class Request(BaseModel):
    """Other keys are ignored, so that a file of test cases can be piped in as it is."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: str | None = None
    sql: str | None = None
    conversation: str | None = None


Answerer = Callable[[Request], Awaitable[Answer]]


async def run_batch(answer: Answerer, needs: str) -> None:
    """`needs` is the key that every line must have."""
    async for line in piped_lines():
        print(json_line(await _answer_line(line, answer, needs)), flush=True)


async def _answer_line(line: bytes, answer: Answerer, needs: str) -> Answer:
    try:
        request = Request.model_validate_json(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return Answer(Status.REFUSED, "This line is not UTF-8: save the input as UTF-8.")
    except ValidationError as error:
        key = error.errors()[0]["loc"]
        problem = f"has a `{key[0]}` that is not text" if key else "is not a JSON object"
    else:
        if getattr(request, needs) is not None:
            return await answer(request)
        problem = f"has no `{needs}`"
    return Answer(Status.REFUSED, f'This line {problem}: write each one like {{"{needs}": "..."}}.')
