"""The command line. Each command imports its own body, so that none pays for another's libraries."""

import asyncio
import gc
import json
import logging
import sys
from collections.abc import Coroutine
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer import Argument, Option

from agent.errors import RowcallError
from bot.logs import start_logging

if TYPE_CHECKING:
    from bot.settings.model import Settings

app = typer.Typer(
    help="Ask your database in Slack, Telegram or the terminal, with models that run on your own machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

digest = typer.Typer(help="List, preview and send digests and alerts.", no_args_is_help=True)
app.add_typer(digest, name="digest")
taught = typer.Typer(help="List, export and import saved questions and terms.", no_args_is_help=True)
app.add_typer(taught, name="taught")

Config = Annotated[Path | None, Option(metavar="FILE", help="The settings, if not ./rowcall.toml.")]
Database = Annotated[
    str | None,
    Option(
        metavar="URL", help="postgresql://..., mysql://..., sqlite:///... or a path, in place of the sources."
    ),
]
MaxRows = Annotated[int | None, Option(min=1, metavar="N", help="Return at most this many rows.")]
Json = Annotated[bool, Option("--json", help="Print the answer as JSON.")]
Batch = Annotated[bool, Option("--batch", help="Read one JSON request a line; print one answer a line.")]
NoModel = Annotated[bool, Option("--no-model", help="Answer only what needs no model.")]


@app.command()
def demo(config: Config = None, no_model: NoModel = False) -> None:
    """Chat with a built-in blog database. Needs no settings."""
    from bot.cli.chat import run_demo

    _run(run_demo(_settings(config), use_models=not no_model))


@app.command()
def init(
    db: Annotated[str | None, Option(metavar="URL", help="postgresql://..., mysql://... or a path.")] = None,
    slack_bot_token: Annotated[str | None, Option(metavar="TOKEN", help="Starts with xoxb-.")] = None,
    slack_app_token: Annotated[str | None, Option(metavar="TOKEN", help="Starts with xapp-.")] = None,
    telegram_token: Annotated[str | None, Option(metavar="TOKEN", help="From @BotFather.")] = None,
    admin: Annotated[str | None, Option(metavar="ID", help="Your user id in Slack or Telegram.")] = None,
    digest_to: Annotated[
        str | None, Option(metavar="CHAT", help="slack:ID or telegram:ID. Everyone there may also ask.")
    ] = None,
    timezone: Annotated[str | None, Option(metavar="ZONE", help="If not this machine's.")] = None,
    config: Config = None,
    force: Annotated[bool, Option("--force", help="Replace the settings file, and secrets in .env.")] = False,
) -> None:
    """Write the settings and .env. In a terminal, it asks for what is not given."""
    from bot.setup.init import init
    from bot.setup.interview import Given

    given = Given(db, slack_bot_token, slack_app_token, telegram_token, admin, digest_to, timezone)
    _run(init(given, config, force=force))


@app.command()
def doctor(
    db: Database = None,
    config: Config = None,
    no_model: Annotated[bool, Option("--no-model", help="Leave the models untested.")] = False,
) -> None:
    """Test all that the settings name, and say how to fix each failure. Sends no message."""
    from bot.setup.doctor import doctor

    _run(doctor(_settings(config, db), use_models=not no_model))


@app.command()
def pull(config: Config = None) -> None:
    """Download the models that the settings name and Ollama lacks."""
    from bot.setup.models import pull

    _run(pull(_settings(config).models))


@app.command()
def chat(
    db: Database = None, config: Config = None, max_rows: MaxRows = None, no_model: NoModel = False
) -> None:
    """Chat with your database in the terminal."""
    from bot.cli.chat import run_chat

    _run(run_chat(_settings(config, db, max_rows), use_models=not no_model))


@app.command()
def ask(
    question: Annotated[list[str] | None, Argument(metavar="QUESTION", show_default=False)] = None,
    db: Database = None,
    config: Config = None,
    max_rows: MaxRows = None,
    as_json: Json = False,
    batch: Batch = False,
    no_model: NoModel = False,
    fresh: Annotated[bool, Option("--fresh", help="Pass over cached results.")] = False,
) -> None:
    """Ask one question."""
    from bot.cli.ask import ask

    _need_one("a question", given=question is not None, batch=batch)
    text = " ".join(question) if question else None
    settings = _settings(config, db, max_rows)
    _run(ask(settings, text, as_json=as_json, use_models=not no_model, fresh=fresh))


@app.command()
def sql(
    query: Annotated[str | None, Argument(metavar="SQL", show_default=False)] = None,
    db: Database = None,
    config: Config = None,
    max_rows: MaxRows = None,
    as_json: Json = False,
    batch: Batch = False,
    question: Annotated[str | None, Option(help="Mend the query, and check it against this.")] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="Which source, if there are several.")] = None,
) -> None:
    """Run your own query through the guard."""
    from bot.cli.ask import run_sql

    _need_one("a query", given=query is not None, batch=batch)
    settings = _settings(config, db, max_rows)
    _run(run_sql(settings, query, as_json=as_json, question=question, source=source))


@app.command("eval")
def evaluate(
    file: Annotated[Path, Argument(metavar="FILE", show_default=False)],
    db: Database = None,
    config: Config = None,
    max_rows: MaxRows = 10_000,
    no_model: NoModel = False,
    min_right: Annotated[float, Option(min=0, max=100, help="Percent of the answerable questions.")] = 0,
    max_wrong: Annotated[float, Option(min=0, max=100, help="Percent of the answers given.")] = 10,
) -> None:
    """Score your own questions on your own models."""
    from bot.evaluation.command import evaluate

    settings = _settings(config, db, max_rows)
    _run(evaluate(settings, file, use_models=not no_model, min_right=min_right, max_wrong=max_wrong))


@app.command()
def serve(
    db: Database = None,
    config: Config = None,
    take_over: Annotated[
        bool, Option("--take-over", help="Use a store that looks like another bot's.")
    ] = False,
) -> None:
    """Answer in Slack and Telegram, and send digests and alerts, until stopped."""
    from bot.server.serve import run_server

    start_logging(server=True)
    _run(run_server(_settings(config, db), take_over=take_over))


@app.command()
def manifest(
    command: Annotated[str, Option(metavar="/NAME", help="The slash command, as in slack.command.")] = "/ask",
) -> None:
    """Print the manifest to make the Slack app from."""
    text = files("adapters.slack").joinpath("manifest.json").read_text(encoding="utf-8")
    print(text.replace('"/ask"', json.dumps("/" + command.lower().removeprefix("/"))), end="")


@app.command()
def log(
    db: Database = None,
    config: Config = None,
    last: Annotated[int, Option(min=1, max=10**9, metavar="N", help="How many entries to show.")] = 50,
    user: Annotated[str | None, Option(metavar="ID", help="Only this person's.")] = None,
    chat: Annotated[str | None, Option(metavar="ID", help="Only this chat's.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Show who asked what in Slack and Telegram, and how it went."""
    from bot.cli.log import show_log

    _run(show_log(_settings(config, db), last, user, chat, as_json=as_json))


@taught.command("list")
def list_lessons(db: Database = None, config: Config = None) -> None:
    """Show each one, and whether a change of the schema has broken it."""
    from bot.cli.taught import list_lessons

    _run(list_lessons(_settings(config, db)))


@taught.command("export")
def export_lessons(
    file: Annotated[Path | None, Argument(metavar="[FILE]", show_default=False)] = None,
    db: Database = None,
    config: Config = None,
) -> None:
    """Write them as TOML, to a file or to standard output."""
    from bot.cli.taught import export_lessons

    _run(export_lessons(_settings(config, db), file))


@taught.command("import")
def import_lessons(
    file: Annotated[Path, Argument(metavar="FILE", show_default=False)],
    db: Database = None,
    config: Config = None,
) -> None:
    """Add those of a file, once each is found to fit the data."""
    from bot.cli.taught import import_lessons

    _run(import_lessons(_settings(config, db), file))


@digest.command("list")
def list_digests(config: Config = None) -> None:
    """Show each one, its next three runs, and how its last delivery went."""
    from bot.cli import digests

    _run(digests.list_digests(_settings(config)))


@digest.command()
def preview(name: str, config: Config = None) -> None:
    """Show what one would say now, and send nothing."""
    from bot.cli import digests

    _run(digests.preview(_settings(config), name))


@digest.command()
def send(name: str, config: Config = None) -> None:
    """Send one now, besides its schedule."""
    from bot.cli import digests

    _run(digests.send(_settings(config), name))


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # not all are UTF-8
    # At the usual 700, a large catalog is gone over again and again as it is built.
    gc.set_threshold(10_000, 3, 3)
    start_logging()
    try:
        app()
    except RowcallError as error:
        sys.exit(str(error))
    except Exception:
        # Through the log, since Python's own traceback could quote a token.
        logging.getLogger(__name__).exception("This is a bug in rowcall; please report it.")
        sys.exit(1)


def _settings(config: Path | None, db: str | None = None, max_rows: int | None = None) -> "Settings":
    from bot.settings.load import load_settings

    settings = load_settings(config)
    if db is not None:
        settings = settings.on_database(db)
    return settings.with_max_rows(max_rows) if max_rows else settings


def _need_one(argument: str, *, given: bool, batch: bool) -> None:
    if given == batch:
        print(f"Give either {argument}, in quotes, or --batch to read from standard input.", file=sys.stderr)
        raise typer.Exit(2)


def _run(command: Coroutine[Any, Any, int | None]) -> NoReturn:
    if sys.platform == "win32":  # psycopg can't use the default loop there
        asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())
    raise typer.Exit(asyncio.run(command) or 0)
