import os
import re
from pathlib import Path

import pytest

from agent.errors import RowcallError
from bot.settings.load import load_settings
from bot.settings.mistakes import setting_names
from bot.settings.model import Settings

ROOT = Path(__file__).parents[2]
SOURCE = '[sources.app]\nurl = "postgresql://u:hunter2@localhost/app"\n'
DIGEST = '[digests.a]\nschedule = "8am"\nto = "slack:C1"\nmetrics = ["likes"]\n'


def load(toml="", dotenv="", **variables):
    Path("rowcall.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())
    Path(".env").write_bytes(dotenv if isinstance(dotenv, bytes) else dotenv.encode())
    os.environ.update(variables)
    return load_settings()


def test_no_file_is_needed():
    assert load_settings().sources == {}


def test_the_environment_overrides_dotenv_which_overrides_the_file():
    settings = load(
        '[models]\nchat = "file"\nsql = "file"\nqueue_size = 3',
        "ROWCALL_MODELS__CHAT=dotenv\nROWCALL_MODELS__SQL=dotenv\nANOTHER_PROGRAMS=setting",
        ROWCALL_MODELS__CHAT="environment",
    )
    assert (settings.models.chat, settings.models.sql, settings.models.queue_size) == (
        "environment",
        "dotenv",
        3,
    )


def test_a_secret_in_a_variable_joins_the_rest_of_its_table():
    source = load('[sources.app]\ndescription = "Ours"', ROWCALL_SOURCES__APP__URL="app.db").sources["app"]
    assert (source.url.get_secret_value(), source.description) == ("app.db", "Ours")


def test_tz_and_ollama_host_are_defaults_and_may_be_in_dotenv():
    del os.environ["TZ"], os.environ["OLLAMA_HOST"]
    settings = load(dotenv="TZ=Asia/Tokyo\nOLLAMA_HOST=127.0.0.1:9")
    assert (settings.timezone.key, settings.models.host) == ("Asia/Tokyo", "127.0.0.1:9")
    assert load('timezone = "Europe/Berlin"').timezone.key == "Europe/Berlin"


def test_files_saved_on_windows_read_the_same():
    settings = load(
        '\ufefftimezone = "Asia/Tokyo"\r\n[limits]\r\nmax_rows = 7\r\n', "\ufeffROWCALL_MODELS__SQL=m\r\n"
    )
    assert (settings.timezone.key, settings.limits.max_rows, settings.models.sql) == ("Asia/Tokyo", 7, "m")


@pytest.mark.parametrize("ids", ["U01,42", "U01, 42", '["U01", 42]'])
def test_ids_in_a_variable(ids):
    assert load(ROWCALL_ACCESS__USERS=ids).access.users == ("U01", "42")


def test_ids_in_the_file():
    access = load('[access]\nusers = ["U01", 42]\nchats = -100').access
    assert (access.users, access.chats) == (("U01", "42"), ("-100",))


def test_variables_that_kubernetes_sets_are_not_mistakes():
    assert load(ROWCALL_PORT="80", ROWCALL_SERVICE_HOST="a", ROWCALL_REDIS_PORT="6379").redis_url is None


def test_another_database_shares_no_cached_results():
    settings = load('redis_url = "redis://localhost"\n' + SOURCE).on_database("other.db")
    assert [source.url.get_secret_value() for source in settings.sources.values()] == ["other.db"]
    assert settings.redis_url is None


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"toml": "[limits]\nmaxrows = 5"}, "no setting `limits.maxrows`; did you mean `limits.max_rows`?"),
        ({"toml": '[model]\nchat = "a"'}, "did you mean `models`?"),
        ({"toml": '[sources.app]\nuri = "hunter2"'}, "did you mean `sources.app.url`?"),
        ({"toml": SOURCE + 'timezone = "UTC"'}, "`sources.app.timezone`; did you mean `timezone`?"),
        ({"toml": "max_rows = 5"}, "did you mean `limits.max_rows`?"),
        ({"toml": '[telegram]\ntokn = "hunter2"'}, "did you mean `telegram.token`?"),
        ({"toml": "xyzzy = 1"}, "docs/settings.md lists"),
        ({"toml": '[sources]\nurl = "hunter2"'}, "[sources.NAME]"),
        ({"toml": SOURCE + 'exclude = "a"'}, "`sources.app.exclude` is wrong: write a list"),
        ({"toml": "[limits]\nmax_rows = 0"}, "`limits.max_rows` is wrong: it should be greater than 0"),
        ({"toml": 'timezone = "Berlin"'}, "such as Europe/Berlin"),
        ({"toml": '[access]\nusers = ["@ann"]'}, "ids, not names"),
        ({"toml": '[slack]\nbot_token = "xoxb-hunter2"'}, "or set ROWCALL_SLACK__APP_TOKEN"),
        ({"toml": '[slack]\nbot_token = "xapp-hunter2"\napp_token = "xoxb-1"'}, "starts with xoxb-"),
        ({"toml": "[access]\nadmins = [1087968824]"}, "shared by everyone who is anonymous"),
        ({"toml": '[rights.a]\nchats = "C1"\n[rights.b]\nchats = "C1"'}, "C1 is in two"),
        ({"toml": SOURCE + '[rights.a]\nchats = "C1"\nsources = ["ap"]'}, "no source ap; name one of app"),
        ({"toml": '[rights.a]\nchats = "C1"\nhidden_columns = []'}, "did you mean `rights.a.hide_columns`?"),
        ({"toml": '[gotify]\ntoken = "hunter2"'}, "[gotify.NAME]"),
        ({"toml": '[tasks]\ndescription = "hunter2"'}, "[tasks.NAME]"),
        ({"toml": DIGEST + 'peroid = "today"'}, "did you mean `digests.a.period`?"),
        ({"toml": DIGEST.replace("8am", "8")}, "`digests.a.schedule` is wrong: write a schedule"),
        ({"toml": DIGEST.replace("C1", "#ops")}, "`digests.a.to` is wrong: write a destination"),
        ({"toml": DIGEST.replace('"likes"', "{ lable = 'x' }")}, "did you mean `digests.a.metrics.label`?"),
        ({"toml": DIGEST.replace(".a]", '."a b"]')}, "`digests.a b` is wrong: a name is one word"),
        ({"toml": "[sources.app]\nurl = “hunter2”"}, "line 2"),
        ({"toml": SOURCE.encode("utf-16")}, "save it as UTF-8"),
        ({"dotenv": "A=1".encode("utf-16")}, "save it as UTF-8"),
        ({"dotenv": "ROWCALL_MODELS_CHAT=a"}, "did you mean ROWCALL_MODELS__CHAT?"),
        ({"ROWCALL_SOURCE__APP__URL": "hunter2"}, "did you mean ROWCALL_SOURCES__APP__URL?"),
        ({"ROWCALL_MODELS__CHATT": "a"}, "did you mean `models.chat`?"),
        ({"ROWCALL_TELEGRAM__TOKEN": "hunter2"}, "@BotFather"),
        ({"ROWCALL_TELEGRAM": "hunter2"}, "or as ROWCALL_TELEGRAM__"),
        ({"ROWCALL_SOURCES__APP__INCLUDE": "a,b"}, 'a list as ["a", "b"]'),
        ({"TZ": "Europe/Berln"}, "or TZ"),
        ({"OLLAMA_HOST": "http://u:hunter2@host:port"}, "models.host"),
    ],
)
def test_a_mistake_is_one_line_with_no_secret(given, says):
    with pytest.raises(RowcallError) as caught:
        load(**given)
    assert says in str(caught.value)
    assert not re.search("hunter2|\n", str(caught.value))


def test_a_file_that_was_asked_for_must_exist():
    with pytest.raises(RowcallError, match=r"Can't read missing\.toml"):
        load_settings(Path("missing.toml"))


def test_the_manual_lists_exactly_the_settings():
    names = {name for name in setting_names(Settings) if not name.startswith("glossary.")}
    settings = {name for name in names if not any(other.startswith(f"{name}.") for other in names)}
    manual = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([\w.]+)` \|", manual, re.MULTILINE)) == settings


def test_the_example_is_valid_with_its_comments_switched_on():
    example = (ROOT / "rowcall.example.toml").read_text(encoding="utf-8")
    assert load(example).slack is None
    assert load(re.sub(r"^# (?=\[|\w+ = )", "", example, flags=re.MULTILINE)).slack
