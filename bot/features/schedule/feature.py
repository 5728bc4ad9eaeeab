"""Registers the weekly schedule."""

from bot.core.causes import Cause
from bot.core.feature import Feature
from bot.engine.service import Service
from bot.features.schedule.service import Schedules


async def _forget_votes(service: Service, member: str) -> Cause | None:
    return Cause(key="schedule.votes_forgotten") if await service.of(Schedules).forget(member) else None


FEATURE = Feature(cogs=("cogs.schedule",), on_forget=_forget_votes)
