"""Reads compose.yaml as a shard would meet it, with folders in place of the mounts."""

from pathlib import Path

import pytest
import yaml

from bot.adapters.presets import PresetFiles
from bot.config import load_settings
from bot.features.research.mcp.config import read_config

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())["services"]


@pytest.mark.parametrize("shard", [SERVICES["shard-0"], SERVICES["shard-1"]])
async def test_a_shard_finds_the_operator_s_files_and_the_host(shard, tmp_path, monkeypatch):
    mounts = {volume.split(":")[1]: tmp_path / volume.split(":")[0] for volume in shard["volumes"]}
    (tmp_path / "config/personas").mkdir(parents=True)
    (tmp_path / "config/moothall.toml").write_text("pace = 7\n")
    (tmp_path / "config/mcp_config.json").write_text('{"mcpServers": {"shelf": {"command": "sh"}}}')
    monkeypatch.chdir(mounts[shard["working_dir"]])
    environ = {name: str(mounts.get(text, text)) for name, text in shard["environment"].items()}
    settings = load_settings(environ={"MOOTHALL_MCP_CONFIG": "/on/the/host.json"} | environ)
    assert (settings.pace, settings.personas) == (7, tmp_path / "config/personas")
    assert list(read_config(settings.mcp_config).servers) == ["shelf"]
    assert (await PresetFiles(settings.personas).preset("panel", "en")).speakers
    assert "host.docker.internal:host-gateway" in shard["extra_hosts"]
