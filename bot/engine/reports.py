"""What has been spent lately."""

from bot.core.spending import UsageReport
from bot.engine.store_port import Store

_DAYS = 14
_DISCUSSIONS = 10


async def usage_report(store: Store, server: str | None, now: float) -> UsageReport:
    discussions = await store.ledger.spent_by_discussion(server, _DISCUSSIONS)
    headers = [await store.catalogue.header(discussion) for discussion, _ in discussions]
    return UsageReport(
        days=await store.ledger.spent_by_day(server, (now // 86_400 - _DAYS + 1) * 86_400),
        discussions=discussions,
        headers={header.id: header for header in headers if header},
    )
