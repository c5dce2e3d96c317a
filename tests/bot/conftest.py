import os

import pytest

from bot.demo.database import build_demo


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch, no_real_ollama):
    """An empty folder, and an environment without the developer's settings that .env may write to."""
    before = dict(os.environ)
    for name in before:
        if name.upper().startswith("ROWCALL_"):
            del os.environ[name]
    os.environ.update(TZ="UTC", ROWCALL_DATA_DIR=str(tmp_path / "data"))
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):  # compiling anew would double each start of rowcall
        os.environ["PYTHONPYCACHEPREFIX"] = str(tmp_path_factory.getbasetemp() / "bytecode")
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("demo") / "blog.sqlite"
    build_demo(file)
    return file
