"""How an answer reads, on every platform: the number or table first, then how the question was read."""

from collections.abc import Iterable

from adapters.buttons import choices_fit_buttons
from adapters.messages import Offer, Part, Reply, Stage, Style
from adapters.tables import clip, draw_for_phone, units
from adapters.values import printable, with_period_names
from agent.answer import Answer, Event, Progress, Result, Status, Summary

RUN_GUESS = Offer("guess", "run my best guess anyway", "Run the best guess")
SHOW_GUESS = Offer("sql", "see its query", "Show SQL")

# In UTF-16 units. Together they leave a table at least a sixth of the smallest message.
_ASKED_ROOM = 300
_CAPTION_ROOM = 500
_NOTE_ROOM = 600
_NEXT_STEPS_ROOM = 1000
_SPARE_ROOM = 100  # for line breaks, and the sentence on what was cut
_TABLE_ROOM = 1900  # the same on every platform

# A page fits every platform, with room to spare for a line more.
_PAGE_ROOM = 2800
_PAGE_PARTS = 40


def present(event: Event) -> Reply:
    match event:
        case Progress():
            return Reply(event.text, stage=Stage.PROGRESS)
        case Summary():
            return Reply(event.text, stage=Stage.SUMMARY)
        case Answer():
            result = event.result
            is_table = result.rows and result.columns and not result.is_single_value
            return Reply(
                event.text,
                table=with_period_names(result) if is_table else None,
                note=event.reading or "",
                choices=event.choices,
                offers=(RUN_GUESS, SHOW_GUESS) if event.status is Status.UNSURE and event.plan else (),
            )


def next_steps(reply: Reply, prefix: str, *, buttons: bool) -> str:
    """The choices and offers that no button shows. `prefix` is what this platform wants before a command."""
    lines = [f"{number}. {choice}" for number, choice in enumerate(reply.choices, 1)]
    if buttons and choices_fit_buttons(reply):
        lines = []
    elif reply.choices and not buttons:
        lines.append("Send a number, like 1, to pick one.")
    typed = [offer for offer in reply.offers if offer.effect and not (buttons and offer.label)]
    lines += [f"Send {prefix}{offer.command} to {offer.effect}." for offer in typed]
    return printable("\n".join(lines))


def is_cut(result: Result) -> bool:
    """Whether a chat message leaves out any of its rows or columns."""
    return result.truncated or bool(draw_for_phone(result, _TABLE_ROOM)[1])


def lay_out(reply: Reply, room: int, prefix: str) -> list[Part]:
    """The parts of one chat message, none empty, within `room` UTF-16 units in all."""
    if reply.page:
        return list(reply.page)
    asked = clip(printable(reply.asked), _ASKED_ROOM)
    note = clip(printable(reply.note), _NOTE_ROOM)
    steps = clip(next_steps(reply, prefix, buttons=True), _NEXT_STEPS_ROOM)
    room -= units(asked) + units(note) + units(steps) + _SPARE_ROOM
    text = clip(printable(reply.text), _CAPTION_ROOM if reply.table or reply.code else room)
    room -= units(text)
    if reply.table:
        code, cut = draw_for_phone(reply.table, min(room, _TABLE_ROOM))
    else:
        code = clip(printable(reply.code), room)
        cut = "Cut to fit one message." if code != printable(reply.code) else ""
    parts = [
        (Style.NOTE, asked),
        (Style.TEXT, text),
        (Style.CODE, code),
        (Style.NOTE, cut),
        (Style.NOTE, note),
        (Style.TEXT, steps),
    ]
    return [Part(style, text) for style, text in parts if text.strip()] or [Part(Style.TEXT, "(blank)")]


def paginate(sections: Iterable[Iterable[Part]]) -> list[tuple[Part, ...]]:
    """As few messages as hold all the sections. Only a section that is too long for one is split."""
    pages: list[list[Part]] = [[]]
    for section in sections:
        parts = [Part(p.style, clip(printable(p.text), _PAGE_ROOM)) for p in section if p.text.strip()]
        for piece in [parts] if _fits(parts) else [[part] for part in parts]:
            if pages[-1] and not _fits(pages[-1] + piece):
                pages.append([])
            pages[-1] += piece
    return [tuple(page) for page in pages if page]


def _fits(parts: list[Part]) -> bool:
    return len(parts) <= _PAGE_PARTS and units("\n".join(part.text for part in parts)) <= _PAGE_ROOM
