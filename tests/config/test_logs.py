import asyncio
import io
import logging

import pytest

from bot.config.logs import configure_logging
from bot.core.errors import FetchError

MEMBER_TEXT = "what Mika wrote"
log = logging.getLogger("bot.example")


@pytest.fixture(autouse=True)
def restore_logging(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    levels = {logger: logger.level for logger in all_loggers()}
    yield
    logging.captureWarnings(False)
    for logger in all_loggers():
        logger.setLevel(levels.get(logger, logging.NOTSET))


def all_loggers():
    return [logging.root, *map(logging.getLogger, list(logging.root.manager.loggerDict))]


@pytest.fixture
def output(restore_logging):
    stream = io.StringIO()
    configure_logging("DEBUG", ["known-secret", "known-secret-longer", "x", ""], stream)
    return stream


def fail(error, cause=None):
    raise error from cause


def test_it_writes_once_to_standard_error_at_the_chosen_level(capsys):
    configure_logging("DEBUG", [])
    configure_logging("WARNING", [])
    log.info("quiet")
    log.warning("loud")
    out, err = capsys.readouterr()
    assert out == ""
    assert [line.split(" ", 2)[2] for line in err.splitlines()] == ["WARNING bot.example: loud"]


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("key {}.", "known-secret"),
        ("key {}.", "known-secret-longer"),
        ("next key {}", "x"),
        ("POST https://discord.com/api/v10/webhooks/12/{}?wait=1", "Ab_c-9"),
        ("POST /interactions/12/{}/callback", "aW50ZXJhY3Rpb24"),
        ("postgresql://me:{}@localhost/db", "p@ss"),
        ("GET /models?alt=sse&key={}&a=b", "abc"),
        ("Authorization: Bearer {}", "a" * 30),
        ("token '{}'", ".".join(["M" * 26, "G" * 6, "a" * 38])),
        ("キー{}です", "AIza" + "b" * 35),
        ("key={}", "sk-proj-" + "c" * 40),
    ],
)
def test_secrets_are_redacted_and_the_rest_is_kept(output, around, secret):
    log.info("%s", around.format(secret))
    assert output.getvalue().endswith(f": {around.format('[redacted]')}\n")


def test_a_traceback_has_types_and_frames_but_no_messages(output):
    cause = ExceptionGroup(MEMBER_TEXT, [OSError(28, MEMBER_TEXT), FetchError("fetch.gone", url=MEMBER_TEXT)])
    cause.add_note(MEMBER_TEXT)
    try:
        fail(ValueError(MEMBER_TEXT, "known-secret"), cause)
    except ValueError as error:
        log.exception(f"Failed: {error}, {error!r}")
    text = output.getvalue()
    for part in ("in fail", "ValueError", "ExceptionGroup", "OSError errno=28", "FetchError: fetch.gone"):
        assert part in text
    assert MEMBER_TEXT not in text
    assert "known-secret" not in text


def test_an_exception_passed_as_an_argument_loses_its_message(output):
    log.warning("Failed: %s", KeyError(MEMBER_TEXT))
    log.warning(KeyError(MEMBER_TEXT))
    assert output.getvalue().count("KeyError\n") == 2


def test_a_mismatched_format_does_not_print_its_arguments(capsys):
    configure_logging("INFO", [])
    log.warning("%d posts", MEMBER_TEXT)
    assert capsys.readouterr().err.endswith("bot.example: %d posts\n")


async def test_asyncio_does_not_quote_a_failed_callback(output):
    asyncio.get_running_loop().call_soon(int, MEMBER_TEXT)
    await asyncio.sleep(0)
    assert "ValueError" in output.getvalue()
    assert MEMBER_TEXT not in output.getvalue()


@pytest.mark.parametrize(
    "name",
    [
        *("discord.gateway", "discord.http", "discord.webhook.async_", "discord.state"),
        *("openai._base_client", "httpx", "httpx2", "google_genai.models", "sqlalchemy.engine", "aiosqlite"),
    ],
)
def test_libraries_stay_above_debug_even_if_they_lower_their_own_level(output, name):
    library = logging.getLogger(name)
    library.setLevel(logging.DEBUG)
    library.debug(MEMBER_TEXT)
    library.warning("theirs")
    log.debug("ours")
    assert [line.split()[-1] for line in output.getvalue().splitlines()] == ["theirs", "ours"]


def test_sql_parameters_and_parser_complaints_are_not_logged(output):
    logging.getLogger("sqlalchemy.engine.Engine").info(MEMBER_TEXT)
    logging.getLogger("trafilatura.core").error(MEMBER_TEXT)
    assert output.getvalue() == ""
