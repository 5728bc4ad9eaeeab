"""Draws the README's picture from the posts of a real run.

python -m tools.pictures record READING NAME    holds the debate on the configured model, which is called NAME
python -m tools.pictures                        draws it; this needs Chromium and a colour emoji font
"""

import asyncio
import base64
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from jinja2 import Environment
from markdown_it import MarkdownIt
from markupsafe import Markup
from playwright.sync_api import sync_playwright

from tests.standins.hall import has, is_rest, is_statement, open_hall

DOCS = Path(__file__).parents[1] / "docs"
POSTS, PICTURE = DOCS / "thread.json", DOCS / "thread.png"
TOPIC = "Should university be free?"
QUESTION = "Wouldn't a loan still put off someone whose family has never borrowed?"
PATIENCE = 1800


async def record(reading, model_name):
    with pytest.MonkeyPatch.context() as patch:
        async with open_hall(patch) as hall:
            await hall.start_bot(**{name: os.environ[name] for name in ("MOOTHALL_MODEL", "OPENAI_BASE_URL")})
            member = hall.guild.add_member("Member")
            thread = await hall.debate(TOPIC, by=member, rounds=1, file=(reading.name, reading.read_bytes()))
            rest = await thread.wait_for(is_rest, PATIENCE)
            openings = list(filter(is_statement, thread.messages))[:2]
            question = await member.say(thread, QUESTION, reply_to=openings[1])
            answer = await thread.wait_for(has(question.jump_url), PATIENCE)
            await hall.press(member, rest, "Finish")
            recap = await thread.wait_for(has("Recap"), PATIENCE)
            posts = [
                _post(message, message in (*openings, question, answer, recap)) for message in thread.messages
            ]
    run = {"topic": TOPIC, "model": model_name, "posts": posts}
    POSTS.write_text(json.dumps(run, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def _post(message, is_drawn):
    avatar = message.webhook and message.webhook.name.split()[1]
    return {
        "drawn": is_drawn,
        "author": message.author_name,
        "avatar": avatar,
        "is_bot": message.from_bot,
        "reply_to": message.reply_to and message.reply_to.author_name,
        "content": _without_links(message.content),
        "cards": [
            {"title": embed.get("title", ""), "text": _without_links(embed.get("description", ""))}
            for embed in message.embeds
        ],
        "reactions": sorted(message.reactions),
        "buttons": [button.label for button in message.buttons],
    }


def _without_links(text):
    """They lead into a server that never existed."""
    return re.sub(r" \[↗\]\(<[^>]*>\)", " ↗", text)


def _as_html(text):
    """Discord's Markdown, in which a style lasts for one line."""
    styles, markdown = (
        {"-# ": "note", "### ": "heading", "> ": "quote", "": "line"},
        MarkdownIt("zero").enable("escape"),
    )
    lines = []
    for line in text.splitlines():
        prefix = next(each for each in styles if line.startswith(each))
        lines.append(f'<p class="{styles[prefix]}">{markdown.renderInline(line.removeprefix(prefix))}</p>')
    return Markup("".join(lines))


def _avatar(name):
    picture = DOCS.parent / "personas" / "avatars" / f"{name}.png"
    return f"data:image/png;base64,{base64.b64encode(picture.read_bytes()).decode()}"


def draw():
    templates = Environment(autoescape=True)
    templates.filters |= {"as_html": _as_html, "avatar": _avatar}
    template = templates.from_string(Path(__file__).with_name("thread.html").read_text(encoding="utf-8"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1100, "height": 100}, device_scale_factor=1.5)
        page.set_content(template.render(json.loads(POSTS.read_text(encoding="utf-8"))))
        page.screenshot(path=PICTURE, full_page=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["record"]:
        asyncio.run(record(Path(sys.argv[2]), sys.argv[3]))
    else:
        draw()
