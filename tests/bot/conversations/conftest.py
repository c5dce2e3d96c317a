import pytest

from tests.bot.conversations.team import SlackTeam, TelegramTeam


async def _team(kind, home, monkeypatch):
    monkeypatch.setattr("adapters.slack.replies.EDIT_GAP_S", 0)
    team = kind(home)
    async with team.fake:
        try:
            yield team
        finally:
            await team.stop()
    assert [refusal for refusal in team.fake.refusals if "not modified" not in refusal] == []


@pytest.fixture(params=[SlackTeam, TelegramTeam], ids=["slack", "telegram"])
async def team(request, home, monkeypatch):
    async for team in _team(request.param, home, monkeypatch):
        yield team


@pytest.fixture
async def slack(home, monkeypatch):
    async for team in _team(SlackTeam, home, monkeypatch):
        yield team


@pytest.fixture
async def telegram(home, monkeypatch):
    async for team in _team(TelegramTeam, home, monkeypatch):
        yield team


@pytest.fixture(autouse=True)
def no_hidden_bug(caplog):
    """The bot logs a bug and carries on."""
    yield
    assert not [record.exc_text for record in caplog.get_records("call") if record.exc_info]
