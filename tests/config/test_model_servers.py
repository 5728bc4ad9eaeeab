from pathlib import Path

import pytest

from bot.config import SettingsError, load_settings
from bot.core.errors import SetupError
from bot.startup import open_dependencies
from bot.views.strings import explain

LAB = '[model_servers.lab]\nbase_url = "http://127.0.0.1:9/v1"\n'


def load(toml, **environ):
    Path("moothall.toml").write_text(toml, encoding="utf-8")
    return load_settings(environ={"MOOTHALL_HOME": "home", **environ})


def test_a_servers_key_comes_from_its_variable_and_is_a_secret():
    Path(".env").write_text("OPENROUTER_API_KEY=lab-secret\n", encoding="utf-8")
    settings = load(LAB.replace("//", "//me:pass-secret@") + 'key_variable = "OPENROUTER_API_KEY"')
    assert settings.model_servers["lab"].key == "lab-secret"
    assert (set(settings.secrets), settings.warnings) == ({"lab-secret", "pass-secret"}, ())
    assert "secret" not in repr(settings)


@pytest.mark.parametrize(
    ("toml", "reason"),
    [
        ("[model_servers.lab]\nrpm = 1", "bad_model_server"),
        ('model_servers = "secret"', "bad_model_server"),
        (LAB.replace("lab", '"my lab"'), "bad_model_server"),
        (LAB.replace("http://", "secret"), "bad_address"),
        (LAB + 'api_key = "secret"', "bad_server_field"),
        (LAB + 'key_variable = "gsk_secret"', "bad_key_variable"),
        (LAB + "slots = -1", "bad_whole"),
        ('member_models = ["secret"]', "bad_model"),
    ],
)
def test_a_mistake_is_named_without_its_value(toml, reason):
    with pytest.raises(SettingsError) as caught:
        load(toml)
    assert caught.value.key == f"config.{reason}"
    assert "secret" not in explain("en", caught.value) + explain("ja", caught.value)


async def test_names_of_one_model_share_a_caller_and_each_server_has_its_limits():
    far = '[model_servers.far]\nbase_url = "http://127.0.0.1:10"\ncontext_tokens = 9000\nslots = 2\nrpm = 7\n'
    locked = LAB.replace("lab", "locked") + 'key_variable = "UNSET_KEY"'
    settings = load(
        LAB + far + locked,
        OPENAI_BASE_URL="http://127.0.0.1:9/v1/",
        GEMINI_API_KEY="k",
        MOOTHALL_MODEL="openai:llama3:8b",
        MOOTHALL_MEMBER_MODELS="openai@lab:llama3:8b, openai@far:llama3:8b",
    )
    async with open_dependencies(settings) as deps:
        caller = deps.models.caller
        assert caller() is caller("llama3:8b") is caller("openai@lab:llama3:8b")
        assert caller("gemini:x") is caller("gemini:models/x") is not caller("x")
        other = caller("openai@far:llama3:8b")
        assert (other.info.context_tokens, other.per_minute, settings.slots_for("openai@far:x")) == (
            9000,
            7,
            2,
        )
        assert (caller().info.context_tokens, caller().per_minute) == (4096, 0)
        assert list(deps.models.offered().values()) == ["openai:llama3:8b", "openai@far:llama3:8b"]
        with pytest.raises(SetupError, match="no_server_key"):
            caller("openai@locked:x")
