"""A picture sent in chat. It is fetched only once its sender is known to be allowed."""

from contextlib import aclosing
from dataclasses import dataclass

from adapters.messages import Picture
from adapters.presenter import present
from agent.agent import Agent
from agent.answer import Answer
from agent.errors import RefusedError
from agent.question import Question
from agent.tools.options import PictureOptions
from bot.commands.turn import Turn


@dataclass(frozen=True)
class Pictures:
    agent: Agent
    options: PictureOptions | None

    async def read(self, turn: Turn, picture: Picture, text: str) -> None:
        turn.command = "picture"
        if not self.options:
            raise RefusedError("I don't read pictures: ask without it, or have my owner add [pictures].")
        limit = self.options.max_bytes
        if picture.size > limit or len(content := await picture.fetch(limit)) > limit:
            raise RefusedError(f"That picture is over {limit:,} bytes: send a smaller one.")
        question = Question(text, turn.rights, turn.asker, picture=content)
        async with aclosing(self.agent.ask(question)) as events:
            async for event in events:
                if isinstance(event, Answer):
                    turn.note(event)
                await turn.send(present(event))
