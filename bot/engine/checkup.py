"""Tries the database, the model and the judge for real."""

from bot.core.errors import Fault, MoothallError
from bot.core.events import Cause, Opened, Record
from bot.core.findings import Finding, finding
from bot.core.language import Language
from bot.core.model import ModelRequest
from bot.engine.caller import Account
from bot.engine.parts import Parts
from bot.engine.rounds.debates import DEFAULT_PRESET
from bot.engine.rounds.judge import Judge
from bot.formats.rounds.state import DebateState

_PING = ModelRequest("You answer in one word.", "Say hello.", max_tokens=16)


async def check_engine(parts: Parts, judge: Judge, server: str, language: Language) -> list[Finding]:
    """Stops at the first problem, since each check needs the one before it."""
    account = Account(server=server)
    findings = []
    try:
        await parts.store.memory.recall("doctor")
        findings.append(finding("ok", "doctor.store"))
        await parts.speaker.call(account, "doctor", _PING, give_up_on=set(Fault))
        model = parts.speaker.info
        findings.append(finding("ok", "doctor.model", model=model.name))
        if model.small:
            findings.append(finding("warning", "doctor.small_model", model=model.name))
        sample = await _sample_debate(parts, "en" if parts.judge.info.english_only else language)
        if await judge.is_reliable(sample, account):
            findings.append(finding("ok", "doctor.judge", model=parts.judge.info.name))
        else:
            findings.append(finding("warning", "doctor.judge_failed", model=parts.judge.info.name))
    except MoothallError as error:
        findings.append(Finding("problem", Cause.of(error)))
    return findings


async def _sample_debate(parts: Parts, language: Language) -> DebateState:
    preset = await parts.presets.preset(DEFAULT_PRESET, language)
    opened = Opened(topic="", language=language, preset=preset, rounds=preset.rounds, history_depth=0)
    return DebateState("", Record(1, 0, opened))
