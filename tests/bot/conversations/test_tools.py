import json
import sqlite3
from base64 import b64encode
from contextlib import closing

from tests.bot.conversations.team import SlackTeam

PNG = b"\x89PNG\r\n\x1a\n" + bytes(50)


async def send_picture(team, picture, user):
    since = len(team.fake.shown)
    if isinstance(team, SlackTeam):
        await team.fake.say("what peaked?", user=user, channel=f"D{user}", **team.fake.attached(picture))
    else:
        team.fake.type("what peaked?", user=user, photo=picture)
    return (await team.replies(since))[-1].text


async def test_only_an_admins_press_runs_a_task_and_only_once(team, home):
    ran = home / "ran"
    command = ["sh", "-c", 'echo "$1" >> "$0"', str(ran), "{service}"]
    restart = {"description": "Restart", "command": command, "choices": {"service": ["web", "db; id"]}}
    await team.start(tasks={"restart": restart})
    assert "run restart web" in (await team.ask("help")).buttons
    assert "only the values that my owner listed" in (await team.ask("run restart mail")).text
    assert not (await team.ask("run restart web", chat=team.SUPPORT)).buttons
    proposed = await team.ask("run restart db; id", user=team.BOSS)
    assert "for admins" in (await team.press(proposed, "Confirm")).text
    assert "Typing runs no task" in (await team.ask("confirm", user=team.BOSS)).text
    assert "expired" in (await team.press(proposed, "Confirm", user=team.BOSS, chat=team.SUPPORT)).text
    assert not ran.exists()
    assert "Done: restart (service = db; id)" in (await team.press(proposed, "Confirm", user=team.BOSS)).text
    assert "run already" in (await team.press(proposed, "Confirm", user=team.BOSS)).text
    assert ran.read_text() == "db; id\n"
    await team.stop()
    with closing(sqlite3.connect(next(team.settings.data_dir.glob("*.sqlite")))) as store:
        entries = [json.loads(row[0]) for row in store.execute("SELECT record FROM rowcall_audit")]
    logged = [(e["outcome"], e["user"]) for e in entries if e["question"].startswith("run restart (")]
    assert sorted(logged) == [("done", str(team.BOSS)), ("started", str(team.BOSS))]


async def test_a_picture_goes_to_the_vision_model(team, ollama):
    await team.start(use_models=True, models={"host": ollama.url}, pictures={"max_bytes": 100})
    assert "aren't allowed" in await send_picture(team, PNG, team.ANN)
    assert "over 100 bytes" in await send_picture(team, PNG * 2, team.BOSS)
    assert not team.fake.downloads
    assert "can't open that picture" in await send_picture(team, b"<svg/>", team.BOSS)
    ollama.reply("Errors peaked at noon.")
    reply = await send_picture(team, PNG, team.BOSS)
    assert "Errors peaked at noon." in reply
    assert "Read from the picture by a model, not from the data" in reply
    [request] = ollama.requests
    assert (request["model"], request["messages"][-1]["images"]) == ("gemma3:12b", [b64encode(PNG).decode()])


async def test_pictures_are_off_until_configured(telegram):
    await telegram.start()
    assert "[pictures]" in await send_picture(telegram, PNG, telegram.BOSS)
    assert not telegram.fake.downloads


async def test_dig_deeper(telegram, ollama):
    await telegram.start(use_models=True, models={"host": ollama.url}, explore={})
    for action, text in (("query", "SELECT max(total) FROM orders"), ("conclude", "The largest is 120.")):
        ollama.reply(json.dumps({"action": action, "text": text}))
    explored = await telegram.press(await telegram.ask("how many orders"), "Dig deeper")
    assert "The largest is 120." in explored.text
    assert "max(total)" in (await telegram.press(explored, "Show SQL")).text.lower()
