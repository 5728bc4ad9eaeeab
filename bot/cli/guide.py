"""The questions of `moothall setup`. Each answer is tried at once, and saved as soon as it works."""

import asyncio
import sys
from collections.abc import Callable, Mapping
from functools import partial
from getpass import getpass
from pathlib import Path

from bot.adapters.models.remote.discovery import local_models
from bot.config import Settings, SettingsError, load_settings
from bot.config.env_file import save_settings
from bot.config.settings import DEFAULT_GEMINI_MODEL, FIELDS
from bot.config.values import BadValue, narrow
from bot.core.errors import MoothallError, SetupError
from bot.core.language import Language
from bot.core.model import ModelInfo
from bot.discord_ui.doctor import check_application, log_in
from bot.discord_ui.permissions import invite_url
from bot.engine.service import try_model
from bot.startup import discord_options, open_dependencies
from bot.views.posts import cause_text
from bot.views.strings import explain, say

Answers = dict[str, str]
"""Values by the name of their field in `Settings`."""
# With a value for each that will load in place of a damaged one.
_ASKED_FOR = dict.fromkeys(("discord_token", "gemini_key", "openai_key"), "unset") | {
    "model": "local",
    "openai_base_url": "http://localhost/v1",
}
_YES, _NO = ("", "y", "yes", "はい"), ("n", "no", "いいえ")


def settings_to_mend() -> Settings:
    """The settings, without any that is too damaged to load, since the guide asks for those again."""
    try:
        return load_settings()
    except SettingsError as error:
        damaged = {str(problem.values.get("name", "")).upper() for problem in error.problems}
    fields = [field for field in _ASKED_FOR if damaged.intersection(FIELDS[field].names)]
    settings = load_settings({FIELDS[field].names[0]: _ASKED_FOR[field] for field in fields})
    return settings.model_copy(update=dict.fromkeys(fields, ""))


class Guide:
    def __init__(self, settings: Settings, language: Language) -> None:
        self._settings = settings
        self._language = language
        self._text = partial(say, language)

    def run(self) -> bool:
        """Whether there is now a token that Discord accepts."""
        self._say("welcome")
        invite = self._set_up_discord()
        self._set_up_model()
        self._say("invite" if invite else "no_bot", url=invite)
        return bool(invite)

    def confirm(self, key: str) -> bool:
        while (answer := narrow(input(f"{self._text(f'setup.{key}')} [Y/n] ")).lower()) not in (*_YES, *_NO):
            pass
        return answer in _YES

    def _set_up_discord(self) -> str:
        """Returns the invite link, or nothing if the step was skipped."""
        known = self._try_token({}) if self._settings.discord_token else ""
        if known and self.confirm("keep_token"):
            return known
        self._say("portal")
        while token := self._ask("discord_token", "ask_token"):
            if invite := self._try_token({"discord_token": token}):
                return invite
        return known

    def _try_token(self, answers: Answers) -> str:
        options = discord_options(self._with(answers))
        try:
            application = asyncio.run(log_in(options))
        except MoothallError as error:
            self._explain(SetupError("setup.token_refused") if error.key == "discord.bad_token" else error)
            return ""
        for found in check_application(application, options):
            _show(f"{'✓' if found.level == 'ok' else '!'} {cause_text(self._language, found.cause)}")
        self._save(answers)
        return invite_url(application.id)

    def _set_up_model(self) -> None:
        while True:
            choices = self._model_choices()
            self._say("choose_model")
            for number, label in enumerate(choices, 1):
                _show(f"  {number}. {label}")
            by_number = {str(number): ask for number, ask in enumerate(choices.values(), 1)}
            while not (ask := by_number.get(narrow(input(f"{self._text('setup.ask_number')} [1] ")) or "1")):
                pass
            if (answers := ask()) is not None and self._try_model(answers):
                return

    def _model_choices(self) -> dict[str, Callable[[], Answers | None]]:
        choices: dict[str, Callable[[], Answers | None]] = {}
        if self._settings.model not in ("", "local"):
            choices[self._text("setup.keep_model", model=self._settings.model)] = dict
        for server, url, model in asyncio.run(local_models()):
            answers = {"model": f"openai:{model}", "openai_base_url": url}
            if url != self._settings.openai_base_url:
                answers["openai_key"] = ""
            choices[self._text("setup.local_model", server=server, model=model)] = answers.copy
        return choices | {
            self._text("setup.gemini"): self._ask_for_gemini,
            self._text("setup.other_server"): self._ask_for_server,
            self._text("setup.embedded"): {"model": "local"}.copy,
        }

    def _ask_for_gemini(self) -> Answers | None:
        self._say("gemini_steps")
        key, model = self._ask("gemini_key", "ask_key"), self._settings.model
        if model.startswith("gemini:"):
            return {"gemini_key": key} if key else None
        return {"gemini_key": key, "model": DEFAULT_GEMINI_MODEL} if key else None

    def _ask_for_server(self) -> Answers | None:
        if not (url := self._ask("openai_base_url", "ask_url")):
            return None
        # Saved even if blank, so that another server's key is not sent to this one.
        key, name = (
            self._ask("openai_key", "ask_server_key"),
            narrow(input(f"{self._text('setup.ask_name')} ")),
        )
        model = f"openai:{name.removeprefix('openai:')}"
        return {"openai_base_url": url, "openai_key": key, "model": model} if name else None

    def _try_model(self, answers: Answers) -> bool:
        settings = self._with(answers)
        # Trying the embedded model would download it.
        if not settings.model.startswith("local"):
            self._say("trying", model=settings.model)
            try:
                info = asyncio.run(_answering_model(settings))
            except MoothallError as error:
                self._explain(error)
                return False
            _show(f"✓ {self._text('doctor.model', model=info.name)}")
            if info.window_assumed:
                _show(f"! {self._text('doctor.window_assumed', model=info.name, tokens=info.context_tokens)}")
        self._save(answers)
        return True

    def _ask(self, field: str, key: str) -> str:
        """Asks until the answer is well formed, or empty. A secret is not shown as it is typed."""
        read = FIELDS[field]
        while typed := (getpass if read.secret else input)(f"{self._text(f'setup.{key}')} ").strip(
            " \t\"'“”"
        ):
            try:
                return str(read.parse(typed.removeprefix(f"{read.names[0]}=")))
            except BadValue:
                self._say("bad_secret" if read.secret else "bad_url")
        return ""

    def _with(self, answers: Mapping[str, str]) -> Settings:
        return self._settings.model_copy(update=answers)

    def _save(self, answers: Answers) -> None:
        changed = {
            FIELDS[field].names[0]: value
            for field, value in answers.items()
            if value != getattr(self._settings, field)
        }
        self._settings = self._with(answers)
        if changed:
            save_settings(Path(".env"), changed)
            self._say("saved", names=", ".join(changed), file=Path(".env").absolute())
            self._confirm_in_force(answers)

    def _confirm_in_force(self, answers: Answers) -> None:
        """Warns of whatever would keep the bot from starting with these answers."""
        try:
            loaded = load_settings()
        except SettingsError as error:
            for problem in error.problems:
                self._explain(problem)
            return
        for field in (field for field, value in answers.items() if getattr(loaded, field) != value):
            self._say("overridden", name=FIELDS[field].names[0])

    def _say(self, key: str, **values: object) -> None:
        _show(f"\n{self._text(f'setup.{key}', **values)}")

    def _explain(self, error: MoothallError) -> None:
        _show(f"✗ {explain(self._language, error)}")


async def _answering_model(settings: Settings) -> ModelInfo:
    async with open_dependencies(settings.model_copy(update={"judge_model": settings.model})) as deps:
        await try_model(deps.speaker)
        return deps.speaker.info


def _show(text: str) -> None:
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()
