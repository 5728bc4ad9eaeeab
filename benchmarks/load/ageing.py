"""What grows with a debate's length, and with the number of debates held. No pace; an instant model."""

import asyncio
from dataclasses import dataclass

from benchmarks.load.rig import BOT, open_rig, until
from tests.standins.hall import is_statement

_SPEAKERS = 3
WAVES = 5


@dataclass
class Round:
    cpu_ms: float
    prompt_tokens: float


async def measure_rounds(debates):
    """Rounds 3 and 30. The model holds every debate at each end of the round, so that nothing else runs."""
    async with open_rig(debates) as rig, rig.running(BOT) as subject:

        async def run_through(number):
            rig.model.hold(lambda debate: sum(map(is_statement, debate.posts)) >= number * _SPEAKERS)
            await until(lambda: all(debate.is_held for debate in started))
            return subject.cpu_seconds(), sum(debate.prompt_tokens for debate in started)

        async def measure(number):
            (cpu, tokens), (more_cpu, more_tokens) = await run_through(number - 1), await run_through(number)
            statements = debates * _SPEAKERS
            return Round(1000 * (more_cpu - cpu) / statements, (more_tokens - tokens) / statements)

        rig.model.hold(lambda debate: True)
        started = await asyncio.gather(*(rig.start_debate(rounds=30) for _ in range(debates)))
        return await measure(3), await measure(30)


async def measure_waves(debates):
    """Resident megabytes after each wave of one-round debates has been started, held and ended."""
    sizes = []
    async with open_rig(debates) as rig, rig.running(BOT) as subject:
        for _ in range(WAVES):
            await asyncio.gather(*(rig.finish_debate(rounds=1) for _ in range(debates)))
            sizes.append(subject.megabytes())
    return sizes
