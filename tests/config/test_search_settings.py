import pytest

from bot.config import SettingsError, load_settings
from bot.views.strings import explain

GEMINI = {"GEMINI_API_KEY": "a-key"}


@pytest.mark.parametrize(
    ("environ", "search"),
    [
        ({}, ()),
        ({"MOOTHALL_MODEL": "local:mine.gguf"}, ()),
        ({"MOOTHALL_MODEL": "openai:x"}, ("open",)),
        (GEMINI, ("open",)),
        (GEMINI | {"MOOTHALL_SEARCH": "none"}, ()),
        (GEMINI | {"MOOTHALL_SEARCH": "Google, open"}, ("google", "open")),
        ({"MOOTHALL_SEARCH": "tavily", "TAVILY_API_KEY": "k"}, ("tavily",)),
    ],
)
def test_the_services(environ, search):
    assert load_settings(environ=environ).search == search


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("MOOTHALL_SEARCH", "bing", "searxng"),
        ("MOOTHALL_SEARCH", "none,open", "none"),
        ("MOOTHALL_SEARCH", "tavily", "TAVILY_API_KEY"),
        ("MOOTHALL_SEARCH", "open,searxng", "MOOTHALL_SEARXNG_URL"),
        ("MOOTHALL_SEARCH", "google", "MOOTHALL_MODEL"),
        ("MOOTHALL_CONTACT", "me at home", "you@example.org"),
    ],
)
def test_a_bad_setting_is_named_with_its_fix(name, value, fix):
    with pytest.raises(SettingsError) as caught:
        load_settings(environ={name: value})
    for language in ("en", "ja"):
        assert name in explain(language, caught.value)
        assert fix in explain(language, caught.value)


def test_the_keys_are_secrets():
    settings = load_settings(environ={"TAVILY_API_KEY": "one-key", "OPENALEX_API_KEY": "other-key"})
    assert set(settings.secrets) == {"one-key", "other-key"}
    assert "-key" not in repr(settings)
