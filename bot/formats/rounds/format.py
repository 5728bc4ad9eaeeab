"""The `rounds` format, assembled."""

from bot.formats.format import Format
from bot.formats.rounds.chairing import hear
from bot.formats.rounds.closing import end, wrap_up
from bot.formats.rounds.controls import resume
from bot.formats.rounds.flow import next_step
from bot.formats.rounds.state import DebateState

ROUNDS = Format(DebateState, next_step, hear, resume, end, wrap_up)
