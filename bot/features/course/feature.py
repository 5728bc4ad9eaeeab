"""Registers a channel's course."""

from bot.core.causes import Cause
from bot.core.feature import Feature
from bot.engine.service import Service
from bot.features.course.service import Courses


async def _forget(service: Service, member: str) -> Cause | None:
    return Cause(key="course.forgotten") if await service.of(Courses).forget(member) else None


FEATURE = Feature(
    cogs=("cogs.course",),
    readings=lambda service, place, about, translate: service.of(Courses).excerpts(place, about, translate),
    references=lambda service, place, topic: service.of(Courses).references(place, topic),
    on_forget=_forget,
    on_expire=lambda service, before: service.of(Courses).expire(before),
)
