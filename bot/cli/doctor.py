"""`moothall doctor`."""

from typing import TYPE_CHECKING

from bot.cli.options import ModelOption

if TYPE_CHECKING:
    from bot.cli.launch import Context
    from bot.core.causes import Finding
    from bot.core.model import ModelInfo


def doctor(model: ModelOption = None) -> None:
    """Check the set-up, and say how to mend it.

    It calls the model.
    """
    from bot.cli.launch import launch

    launch(_check_all, model=model)


async def _check_all(context: "Context") -> int:
    from bot.cli.launch import FAILURE
    from bot.core.causes import finding
    from bot.terminal.screen import Screen
    from bot.views.status import findings_post

    findings = [finding("ok", "doctor.settings"), *await _check_discord(context)]
    Screen().post(findings_post(context.language, findings))
    engine = await _check_engine(context)
    Screen().post(findings_post(context.language, engine))
    return FAILURE if any(found.level == "problem" for found in findings + engine) else 0


async def _check_discord(context: "Context") -> "list[Finding]":
    from bot.core.causes import finding

    if not context.settings.discord_token:
        return [finding("warning", "doctor.no_token")]
    from bot.discord_ui.doctor import check_account
    from bot.startup import discord_options

    return await check_account(discord_options(context.settings), context.language)


async def _check_engine(context: "Context") -> "list[Finding]":
    from bot.core.causes import Cause, Finding
    from bot.core.errors import MoothallError
    from bot.engine.service import Service
    from bot.startup import open_dependencies
    from bot.terminal.output import TerminalOutput
    from bot.terminal.screen import ModelProgress

    progress = ModelProgress(context.language)
    try:
        async with open_dependencies(context.settings, progress) as deps:
            with progress:
                service = Service(
                    deps, lambda header: TerminalOutput(as_json=False, interactive=False, pace=0)
                )
                findings = await service.check("", context.language)
            if all(found.level != "problem" for found in findings):
                findings.append(_window(deps.speaker.info, context))
            return findings
    except MoothallError as error:
        return [Finding("problem", Cause.of(error))]


def _window(info: "ModelInfo", context: "Context") -> "Finding":
    from bot.core.causes import finding
    from bot.core.model import parse_model_name

    name, tokens = parse_model_name(info.name), info.context_tokens
    server = context.settings.model_servers.get(name.server)
    chosen = context.settings.context_tokens
    if server and server.context_tokens is not None:
        chosen = server.context_tokens
    if name.provider == "openai" and chosen > tokens:
        return finding("warning", "doctor.window_smaller", model=info.name, tokens=tokens, chosen=chosen)
    key = "doctor.window_assumed" if info.window_assumed else "doctor.window"
    return finding("ok", key, model=info.name, tokens=tokens)
