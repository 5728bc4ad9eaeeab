import pytest

from bot.adapters.presets import PresetFiles
from bot.core.errors import SetupError
from bot.views.strings import explain


class OperatorFolder:
    def __init__(self, path):
        path.mkdir()
        self.path, self.files = path, PresetFiles(path)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def persona(self, file, name, extra=""):
        self.write(file, f'name = "{name}"\ncharacter = "You are {name}."\n{extra}')

    async def speakers(self, preset="roundtable", language="en"):
        return (await self.files.preset(preset, language)).speakers

    async def names(self, *arguments):
        return [speaker.name for speaker in await self.speakers(*arguments)]

    async def refusal(self, preset="roundtable"):
        with pytest.raises(SetupError) as caught:
            await self.speakers(preset)
        assert str(self.path.parent) not in explain("ja", caught.value)
        return explain("en", caught.value)


@pytest.fixture
def folder(tmp_path):
    return OperatorFolder(tmp_path / "cast")
