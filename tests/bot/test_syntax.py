import pytest

from bot.commands.syntax import MENU, Command, read_command, unwrapped


@pytest.mark.parametrize(
    "text",
    [
        "help desk tickets",
        "fresh signups",
        "sql errors today",
        "forget me requests",
        "wrong passwords today",
        "right handed players",
        "review count",
        "define the busiest day",
        "2026",
        "今天有多少评论？",
    ],
)
def test_a_command_word_swallows_no_question(text):
    assert read_command(text) is None


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("", Command("help")),
        ("/start", Command("help")),
        ("*ＨＥＬＰ！*", Command("help")),
        ("“Right” 👍", Command("right")),
        ("2.", Command("pick", "2")),
        ("/settings", Command("unknown")),
        ("/WRONG only paid", Command("wrong", "only paid")),
        ("Wrong, only paid", Command("wrong", "only paid")),
        ("wrong select 1", Command("wrong", "select 1")),
    ],
)
def test_a_command_as_people_type_it(text, command):
    assert read_command(unwrapped(text)) == command


def test_the_menu_offers_only_commands():
    assert {name for name in MENU if read_command(f"/{name}") != Command(name)} == {"ask", "digest", "alert"}
