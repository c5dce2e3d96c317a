from io import StringIO

from rich.console import Console

from adapters.messages import Reply, Stage
from adapters.terminal import Terminal
from agent.answer import Result

TRICKY = "[red]a[/bold] :smile: \x1b]0;title\x07"


def screen(**options):
    output = StringIO()
    return Terminal(Console(file=output, width=80, **options)), output


async def test_stored_text_stays_text():
    terminal, output = screen(force_terminal=True)
    with terminal.waiting() as send:
        await send(Reply(TRICKY, stage=Stage.PROGRESS))
        await send(Reply(TRICKY, Result((TRICKY, "n"), ((TRICKY, 1),)), TRICKY, TRICKY, (TRICKY,)))
    assert output.getvalue().count("[red]a[/bold] :smile: \ufffd]0;title\ufffd") >= 6
    assert "\x1b]" not in output.getvalue()


def test_a_table_too_wide_for_the_screen_loses_no_value():
    terminal, output = screen()
    row = tuple(range(1_000_000, 1_000_030))
    terminal.show(Reply(table=Result(tuple(f"column_{n}" for n in range(30)), (row,))))
    assert all(str(value) in output.getvalue() for value in row)


def test_a_number_is_not_folded_to_make_room_for_text():
    terminal, output = screen()
    terminal.show(Reply(table=Result(("a", "b", "c", "d", "total"), (("word " * 30,) * 4 + (10**19,),))))
    assert str(10**19) in output.getvalue()
