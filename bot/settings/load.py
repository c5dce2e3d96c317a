"""From the file and the variables to `Settings`."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import SettingsError

from agent.errors import RowcallError
from bot.settings import env_file
from bot.settings.mistakes import ENV_PREFIX, check_variables, explain
from bot.settings.model import DEFAULT_FILE, Settings


def load_settings(file: Path | None = None) -> Settings:
    """A file that was asked for must exist; the default one need not."""
    env_file.load()
    check_variables(os.environ, Settings)
    is_written = file or DEFAULT_FILE.exists()
    written = read_toml(file or DEFAULT_FILE, "Give its path with --config.") if is_written else {}
    try:
        settings = Settings(**written)
    except ValidationError as error:
        raise RowcallError(explain(error, Settings)) from None
    except SettingsError as error:
        group = str(error).split('"')[1].upper()
        raise RowcallError(
            f"Can't read a {ENV_PREFIX}{group} variable: name one setting, with __ between the parts,"
            ' and write a list as ["a", "b"].'
        ) from None
    settings._file = file or DEFAULT_FILE
    return settings


def read_toml(file: Path, if_unreadable: str) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise RowcallError(f"Can't read {file}: {error.strerror}. {if_unreadable}") from None
    except UnicodeDecodeError:
        raise RowcallError(f"Can't read {file}: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        advice = 'Write each setting as name = "value", with straight quotes'
        raise RowcallError(f"{file} is not valid TOML: {error}. {advice}.") from None
