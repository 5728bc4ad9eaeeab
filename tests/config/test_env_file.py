import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.config import load_settings
from bot.config.env_file import save_settings
from bot.core.errors import SetupError

OLD = "# 表の設定\nOTHER='a # b'\nexport DISCORD_TOKEN=\"old\"  # ours\n# GEMINI_API_KEY=\nMOOTHALL_PACE=3"
NEW = OLD.replace('"old"', "new") + "\nGEMINI_API_KEY=key\n"
FILE = Path(".env")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "shift_jis"])
def test_only_the_given_values_change(encoding, newline):
    FILE.write_bytes(OLD.replace("\n", newline).encode(encoding))
    save_settings(FILE, {"DISCORD_TOKEN": "new", "GEMINI_API_KEY": "key"})
    assert FILE.read_bytes() == NEW.replace("\n", newline).encode(encoding)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(
            [
                *("DISCORD_TOKEN=", "discord_token = 'a'", "set DISCORD_TOKEN=b", "# DISCORD_TOKEN=c"),
                *("DISCORD_TOKEN=d # e", "DISCORD_TOKEN= # f", "MY_DISCORD_TOKEN=g", "MOOTHALL_PACE=3", ""),
            ]
        )
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.text("ab.#$=", min_size=1),
)
def test_what_was_saved_is_what_is_read(lines, newline, token):
    FILE.write_bytes(newline.join(lines).encode())
    save_settings(FILE, {"DISCORD_TOKEN": token})
    loaded = load_settings(environ={})
    assert (loaded.discord_token, loaded.pace) == (token, 3 if "MOOTHALL_PACE=3" in lines else None)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_new_file_is_private_and_a_link_stays_a_link():
    FILE.symlink_to("elsewhere")
    save_settings(FILE, {"DISCORD_TOKEN": "new"})
    assert FILE.is_symlink() and FILE.stat().st_mode & 0o777 == 0o600


def test_a_folder_of_that_name_is_left_alone():
    FILE.mkdir()
    with pytest.raises(SetupError, match=r"setup\.unwritable"):
        save_settings(FILE, {"DISCORD_TOKEN": "new"})
