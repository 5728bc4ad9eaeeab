import io

import pytest
from PIL import Image

from bot.adapters.painter.avatar import draw_initial


def picture(colour, kind="PNG"):
    Image.new("RGB", (600, 300), colour).save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


async def look_and_corner(folder):
    (persona,) = await folder.speakers()
    image = Image.open(io.BytesIO(await folder.files.avatar(persona)))
    assert (image.format, image.size) == ("PNG", (256, 256))
    return persona.look, image.convert("RGB").getpixel((0, 0))


def test_each_initial_has_a_glyph_of_its_own():
    names = ("Ada", "歴史家", "夢想家", "あおい", "アキラ", "Émile", "Юрий", "7", "🎉")
    assert len({draw_initial(name, "#336699") for name in names}) == len(names)


@pytest.mark.parametrize(
    ("name", "like"), [("🎉 ada", "A"), ("「歴」", "歴"), ("ｱｷ", "ア"), ("Łukasz", "L"), ("علي", "🎉")]
)
def test_what_the_font_lacks_is_passed_over(name, like):
    assert draw_initial(name, "#336699") == draw_initial(like, "#336699")


async def test_the_look_changes_with_the_picture_and_only_then(folder):
    folder.persona("a.toml", "Ada", 'colour = "#f00"')
    red = await look_and_corner(folder)
    folder.persona("a.toml", "Ada", 'colour = "#f00"\ntemperature = 1')
    assert await look_and_corner(folder) == red
    folder.persona("a.toml", "Ada", 'colour = "00FF00"')
    green = await look_and_corner(folder)
    folder.write("A.PNG", picture("blue"))
    blue = await look_and_corner(folder)
    folder.write("A.PNG", picture("white", "JPEG"))
    looks, corners = zip(red, green, blue, await look_and_corner(folder), strict=True)
    assert len(set(looks)) == 4
    assert corners == ((255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255))


async def test_a_damaged_picture_stops_a_new_debate_but_not_a_running_one(folder):
    folder.write("avatars/face.png", picture("blue"))
    folder.persona("a.toml", "Ada", 'avatar = "face.png"')
    (running,) = await folder.speakers()
    folder.write("avatars/face.png", picture("blue")[:90])
    assert (await folder.refusal()).startswith("a.toml:3: the picture for “face.png” cannot be read")
    assert await folder.files.avatar(running) == draw_initial("Ada", running.colour)
