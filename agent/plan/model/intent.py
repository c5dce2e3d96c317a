"""The chat model's part: is this small talk or a question for the data, and which, in full?"""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.cache.conversations import Turn
from agent.models.messages import Message
from agent.plan.model.calls import Calls
from agent.sources.source import Source
from agent.tools.tool import Tool

_INSTRUCTIONS = """\
You are rowcall, a chat bot that answers questions from these databases:
{sources}
Reply to the last message in JSON, with "kind" and "text".
- kind "data": it asks for something from a database. As text, restate it as one complete question, \
with what it leaves out filled in from the earlier messages. Keep its names, numbers and dates exactly.
- kind "chat": it is small talk, or about you. As text, reply in one short sentence, with no figures.
- kind "other": it asks for something that these databases can't know. As text, say so.
- kind "unclear": it could mean two things. As text, ask which."""
_KINDS = ("data", "chat", "other", "unclear")


@dataclass(frozen=True)
class Intent:
    kind: str
    text: str
    source: str | None = None


async def intent(
    said: str, history: Sequence[Turn], sources: Sequence[Source], tools: Sequence[Tool], calls: Calls
) -> Intent:
    offered = {source.name: source.options.description for source in sources}
    offered |= {tool.name: tool.description for tool in tools}
    listing = "\n".join(f"- {name}: {description}".rstrip(": ") for name, description in offered.items())
    instructions = _INSTRUCTIONS.format(sources=listing)
    if tools:
        instructions += f'\nWhatever {" or ".join(tool.name for tool in tools)} can tell or do is "data" too.'
    properties: dict[str, object] = {"kind": {"enum": _KINDS}, "text": {"type": "string"}}
    if len(sources) > 1 or tools:
        instructions += '\nAlso give "source": the name of the database that fits best.'
        properties["source"] = {"enum": list(offered)}
    earlier = [
        f"User: {turn.request or turn.said}" + f"\nYou: {turn.reply}" * bool(turn.reply) for turn in history
    ]
    content = "\n".join(["Earlier messages:", *earlier, f"Last message: {said}"]) if earlier else said
    reply = await calls.complete(
        "chat",
        [Message("system", instructions), Message("user", content)],
        max_tokens=160,
        schema={"type": "object", "properties": properties, "required": list(properties)},
    )
    fields = reply.arguments or {}
    if fields.get("kind") not in _KINDS or not isinstance(fields.get("text"), str):
        return Intent("unclear", "")
    return Intent(fields["kind"], fields["text"].strip(), fields.get("source"))
