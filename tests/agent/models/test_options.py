import pytest
from pydantic import ValidationError

from agent.models.address import parse_address
from agent.models.options import ModelOptions


@pytest.mark.parametrize(
    ("spelling", "url", "is_local"),
    [
        ("", "http://127.0.0.1:11434", True),
        ("localhost", "http://localhost:11434", True),
        (":8000", "http://127.0.0.1:8000", True),
        ("0.0.0.0", "http://127.0.0.1:11434", True),
        ("http://0.0.0.0:8000/", "http://127.0.0.1:8000", True),
        (' "127.0.0.2:8000" ', "http://127.0.0.2:8000", True),
        ("::1", "http://[::1]:11434", True),
        ("[::]:8000", "http://[::1]:8000", True),
        ("HTTP://LocalHost", "http://localhost:80", True),
        ("ollama", "http://ollama:11434", False),
        ("192.0.2.7:8000", "http://192.0.2.7:8000", False),
        ("localhost.example", "http://localhost.example:11434", False),
        ("localhost:1@gpu.example", "http://gpu.example:11434", False),
        ("https://gpu.example/ollama/", "https://gpu.example:443/ollama", False),
    ],
)
def test_the_spellings_of_an_address(spelling, url, is_local):
    address = parse_address(spelling)
    assert (address.url, address.is_local) == (url, is_local)


def test_the_setting_wins_over_ollama_host(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ":1")
    assert (ModelOptions().host, ModelOptions(host=":2").host) == (":1", ":2")


@pytest.mark.parametrize(
    "host", ["ftp://me:hunter2@a", "me:hunter2", "http://me:1/hunter2@a", "a:99999", "[::1", "a b"]
)
def test_a_bad_address_is_explained_and_not_quoted(monkeypatch, host):
    monkeypatch.setenv("OLLAMA_HOST", host)
    with pytest.raises(ValidationError, match=r"like http://127\.0\.0\.1:11434") as caught:
        ModelOptions()
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(("given", "sent"), [("1h30m", "1h30m"), (-1, "-1s"), ("300", "300s")])
def test_keep_alive_always_has_a_unit(given, sent):
    assert ModelOptions(keep_alive=given).keep_alive == sent


@pytest.mark.parametrize("setting", [{"keep_alive": "2d"}, {"sql": ""}, {"chat": "a b"}, {"queue_size": 0}])
def test_bad_settings_are_rejected(setting):
    with pytest.raises(ValidationError):
        ModelOptions(**setting)
