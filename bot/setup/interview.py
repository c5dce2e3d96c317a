"""What `rowcall init` needs to know: from its options, the variables that are set, or by asking."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from prompt_toolkit import PromptSession
from pydantic import BaseModel, ValidationError

from agent.errors import RowcallError
from bot.settings.mistakes import ENV_PREFIX, explain
from bot.setup.checklist import Checklist

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True, repr=False)
class Given:
    db: str | None
    slack_bot_token: str | None
    slack_app_token: str | None
    telegram_token: str | None
    admin: str | None
    digest_to: str | None
    timezone: str | None


@dataclass(frozen=True, repr=False)
class Ask:
    prompt: str
    given: str | None
    secret: bool = False


class Interview:
    def __init__(self, checklist: Checklist, *, interactive: bool) -> None:
        self._checklist = checklist
        self._interactive = interactive

    async def settle(self, subject: str, test: Callable[..., Awaitable[T]], *asks: Ask) -> T:
        """Until `test` takes the answers. If the first is left empty, the rest are not asked."""
        retrying = False
        while True:
            answers: list[str] = []
            for ask in asks:
                given = "" if retrying else ask.given or ""
                if not given and self._interactive and all(answers):
                    given = await _typed(f"{ask.prompt}: ", secret=ask.secret)
                answers.append(_unquoted(given.strip()))
            try:
                return await test(*answers)
            except RowcallError as error:
                if not self._interactive:
                    raise RowcallError(f"{error} Nothing was written.") from None
                self._checklist.fail(subject, str(error))
                retrying = True

    async def confirm(self, question: str) -> bool:
        return self._interactive and (await _typed(f"{question} [y/N] ")).strip().lower() in ("y", "yes")


def options_of(model: type[M], table: str, variables: Mapping[str, str], **answers: object) -> M:
    """One table of the settings, from these answers and its variables."""
    prefix = f"{ENV_PREFIX}{table.upper()}__"
    others = {
        name.removeprefix(prefix).lower(): value
        for name, value in variables.items()
        if name.startswith(prefix)
    }
    try:
        return model.model_validate(others | answers)
    except ValidationError as error:
        raise RowcallError(explain(error, model)) from None


async def _typed(prompt: str, *, secret: bool = False) -> str:
    try:
        return await PromptSession[str]().prompt_async(prompt, is_password=secret)
    except (EOFError, KeyboardInterrupt):
        raise RowcallError("Stopped. Nothing was written.") from None


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
