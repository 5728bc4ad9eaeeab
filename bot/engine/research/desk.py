"""What people can do with a research task in particular."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.core.branches import new_id
from bot.core.discussion import Place
from bot.core.document import Document
from bot.core.errors import FetchError, MoothallError, SetupError
from bot.core.events import Event, Member
from bot.core.events.research import Answered, FileAdded, Reported, TaskOpened
from bot.core.language import Language, shorten
from bot.core.state import State
from bot.engine.discussions import MAX_REFERENCES, Actor, Discussions, recipients_of, require_language
from bot.engine.parts import Parts
from bot.engine.research.access import Access
from bot.engine.research.agents import new_files, require_capable
from bot.engine.research.own_tools import text_of_file
from bot.engine.research.performer import ResearchPerformer
from bot.engine.sessions import Sessions
from bot.formats import controls
from bot.formats.research import flow
from bot.formats.research.state import TaskState

_LONGEST_TITLE = 100
_MOST_PAGES = 8


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    content: bytes


class Research:
    def __init__(self, sessions: Sessions, discussions: Discussions, parts: Parts) -> None:
        self.access = Access(parts)
        self.can_ask = False
        """Set by a front end that has someone to approve tool calls."""
        self._sessions = sessions
        self._discussions = discussions
        self._parts = parts

    def performer(self) -> ResearchPerformer:
        return ResearchPerformer(self._parts, self.access, lambda: self.can_ask)

    async def plan(
        self,
        server: str,
        starter: Member,
        task: str,
        *,
        language: Language | None = None,
        locale: Language = "en",
        tool_role: str = "",
        is_operator: bool = False,
    ) -> TaskOpened:
        """Everything that can refuse a task. `tool_role` is the allowed role, if the starter has it."""
        parts, workshop, task = self._parts, self._parts.workshop, task.strip()
        if not task:
            raise SetupError("research.no_task")
        if len(task) > controls.MAX_CONTRIBUTION:
            raise SetupError("research.long_task", length=len(task), most=controls.MAX_CONTRIBUTION)
        language = await self._discussions.language(server, task, language, locale)
        supervisor, workers = await workshop.toolbox.team(
            language, "all" if is_operator else "for_members" if tool_role else "none"
        )
        models = [parts.models.caller(p.model).info for p in (supervisor, *(w.persona for w in workers))]
        for model in models:
            require_capable(model)
        require_language(language, models)
        await self._discussions.check_room(server, starter)
        title = shorten(task, _LONGEST_TITLE)
        return TaskOpened(
            author=starter,
            topic=title,
            details="" if title == task else task,
            language=language,
            recipients=recipients_of(models),
            search=parts.search.names,
            supervisor=supervisor,
            workers=workers,
            most_steps=workshop.most_steps,
            most_seconds=workshop.most_seconds,
            tool_role=tool_role if any(worker.servers for worker in workers) else "",
        )

    async def start(
        self, opened: TaskOpened, place: Place, uploads: Sequence[Upload] = (), *, shows_paths: bool = False
    ) -> str:
        if len(uploads) > MAX_REFERENCES:
            raise SetupError("research.too_many_files", most=MAX_REFERENCES)
        task, folders = new_id(), self._parts.workshop.folders
        if shows_paths:
            opened = opened.model_copy(update={"folder": folders.location(task)})
        try:
            files = [await self._store(task, opened.author, upload, "") for upload in uploads]
            return await self._discussions.start(opened, place, inputs=files, discussion=task)
        except MoothallError:
            await folders.remove(task)
            raise

    async def add_file(self, task: str, by: Member, upload: Upload, message_id: str = "") -> None:
        def decide(state: State) -> Event:
            _require_room(_task(state))
            return added

        async with self._sessions.open(task) as session:
            _require_room(_task(session.state))
            added = await self._store(task, by, upload, message_id)
            try:
                await self._discussions.submit(task, decide)
            except MoothallError:
                # Erasure could not find a file that the log does not know.
                if added.title not in _task(session.state).files:
                    await self._parts.workshop.folders.discard(task, [added.title], ())
                raise

    async def stop(self, task: str, actor: Actor) -> None:
        """Hands over the files that there are. The work stays where it was, in case it is continued."""
        workshop = self._parts.workshop
        async with self._sessions.open(task) as session:
            await self._discussions.stop(task, actor)
            await workshop.toolbox.release(task)  # A server may still be writing.
            if files := await new_files(workshop.folders, _task(session.state)):
                handed = Answered(seen=0, files=files)
                await session.submit(lambda state: handed if state.ended else None)

    async def inherit_files(self, parent: str, branch: State) -> None:
        """A branch gets those that its own answers handed over, as they are now."""
        folders = self._parts.workshop.folders
        for name in _task(branch).handed:
            with suppress(MoothallError):
                await folders.write(branch.id, name, await folders.read(parent, name))

    async def approve(self, task: str, by: Member, asked: int, approved: bool) -> None:
        """The front end has checked who may."""
        await self._discussions.submit(task, lambda state: flow.approve(_task(state), by, asked, approved))

    async def findings(self, state: State) -> list[Document]:
        """A finished task's answers, reports and text files, and the pages that it read."""
        task, folders = _task(state), self._parts.workshop.folders
        if not (answers := [answer.text for answer in task.answers if answer.text]):
            raise MoothallError("research.not_finished")
        events = (record.event for record in task.records)
        texts = [*answers, *(e.text for e in events if isinstance(e, Reported) and not e.failed)]
        for name, content in (
            await folders.contents(task.id, [f.digest for f in task.files.values()])
        ).items():
            texts += [name, content if isinstance(content, str) else "\n".join(map(", ".join, content))]
        title = MoothallError("research.findings", title=task.opened.topic or task.id)
        pages = [Document(s.title, s.text, s.url, s.date) for s in task.sources if s.url and s.text]
        found = Document(self._parts.workshop.explain(task.language, title), "\n".join(texts))
        return [found, *pages[:_MOST_PAGES]]

    async def _store(self, task: str, by: Member | None, upload: Upload, message_id: str) -> FileAdded:
        text = ""
        with suppress(FetchError):  # Other tools may still have a use for it.
            text = await text_of_file(self._parts.reader, upload.name, upload.content)
        file = await self._parts.workshop.folders.add(task, upload.name, upload.content)
        return FileAdded(author=by, message_id=message_id, title=file.name, text=text, digest=file.digest)


def _require_room(state: TaskState) -> None:
    controls.require_open(state)
    if len(state.files) >= MAX_REFERENCES:
        raise MoothallError("research.too_many_files", most=MAX_REFERENCES)


def _task(state: State) -> TaskState:
    if not isinstance(state, TaskState):
        raise MoothallError("research.not_a_task")
    return state
