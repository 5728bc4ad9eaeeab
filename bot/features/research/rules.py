"""What a task does next, and what people can do to it."""

from dataclasses import dataclass

from bot.core.causes import Cause
from bot.core.controls import require_open
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Ended, Event, Member, Resumed
from bot.core.steps import Announce, Step
from bot.features.research.events import Answered, ApprovalGiven, Reported
from bot.features.research.state import Job, PendingCall, TaskState

MOST_TURNS = 10
MOST_REJECTIONS = 3


@dataclass(frozen=True, slots=True)
class Decide(Step):
    cap: Cause | None
    """The limit that has been reached, if any. The supervisor can then only answer."""


@dataclass(frozen=True, slots=True)
class Act(Step):
    job: Job
    must_report: bool


@dataclass(frozen=True, slots=True)
class CheckCall(Step):
    """See whether a call may run, and log it if so."""

    job: Job
    pending_call: PendingCall


@dataclass(frozen=True, slots=True)
class RunTool(Step):
    job: Job
    pending_call: PendingCall


@dataclass(frozen=True, slots=True)
class GiveUp(Step):
    """Hand over what there is, without a model."""

    cause: Cause


def next_step(state: TaskState) -> Step | None:
    if not state.due or state.awaited:
        return None
    if not state.task:
        return Announce(Ended(cause=Cause(key="research.task_erased")))
    if (job := state.job) and (pending_call := state.pending_call):
        return RunTool(job, pending_call) if pending_call.started else CheckCall(job, pending_call)
    if state.attempt.steps >= state.opened.most_steps and state.cap:
        return GiveUp(state.cap)
    if job:
        if len(state.rejections) >= MOST_REJECTIONS:
            return Announce(Reported(worker=job.worker.persona.id, text=state.rejections[-1], failed=True))
        return Act(job, must_report=bool(state.cap) or len(job.turns) >= MOST_TURNS)
    if len(state.rejections) >= MOST_REJECTIONS:
        return GiveUp(Cause(key="research.no_decision"))
    if state.answers and not (state.pending or state.attempt.jobs or state.was_cut_short):
        # The question was erased before anyone took it up.
        return Announce(Answered(seen=state.last_seq))
    return Decide(state.cap)


def hear(state: TaskState, point: Contributed, is_in_control: bool) -> Event:
    _require_task(state)
    return point


def resume(state: TaskState, by: Member | None, rounds: int | None) -> Resumed:
    _require_task(state)
    if state.status == "running":
        raise MoothallError("research.already_running")
    if state.status == "resting" and state.awaited:
        raise MoothallError("research.awaits_approval")
    if state.status == "resting" and not state.was_cut_short:
        raise MoothallError("research.nothing_to_continue")
    return Resumed(author=by)


def approve(state: TaskState, by: Member, asked: int, approved: bool) -> ApprovalGiven:
    require_open(state)
    if not asked or asked != state.awaited:
        raise MoothallError("research.nothing_to_approve")
    return ApprovalGiven(author=by, asked=asked, approved=approved)


def _require_task(state: TaskState) -> None:
    if not state.task:
        raise MoothallError("research.task_erased")
