"""What people can do with a research task."""

from collections.abc import Sequence
from contextlib import suppress

from bot.core import controls
from bot.core.discussion import Place, new_id
from bot.core.errors import FetchError, MoothallError, SetupError
from bot.core.events import Event, Member
from bot.core.language import Language, shorten
from bot.core.sources import Document, Upload
from bot.core.state import State
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import MAX_REFERENCES, recipients_of, require_language
from bot.engine.service import FeatureService, Service
from bot.engine.sessions import Sessions
from bot.features.research import rules
from bot.features.research.events import FileAdded, Reported, TaskOpened
from bot.features.research.own_tools import text_of_file
from bot.features.research.state import TaskState, as_task
from bot.features.research.steps import ResearchSteps, require_capable
from bot.features.research.tool_calls import ResearchTools, ToolAccess
from bot.views.strings import say

_LONGEST_TITLE = 100
_MOST_PAGES = 8


class Research(FeatureService):
    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        super().__init__(service, sessions, deps)
        self._tools = deps.resources.of(ResearchTools)
        self.access = ToolAccess(deps)

    async def required_role(self, task: str) -> str:
        """The role that a member needs to add to the task, since its workers have that role's tools."""
        return as_task(await self._service.state(task)).opened.tool_role

    async def members_servers(self, language: Language) -> list[str]:
        """The MCP servers that the operator offers to members."""
        _, workers = await self._tools.servers.team(language, "for_members")
        return list(dict.fromkeys(name for worker in workers for name in worker.servers))

    async def file_text(self, task: str, name: str) -> str:
        return await text_of_file(self._deps.reader, "", await self._tools.folder(task).read(name))

    def steps(self) -> ResearchSteps:
        return ResearchSteps(self._deps, self.access)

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
        """Makes the opening event, or refuses. `tool_role` is the allowed role, if the starter has it."""
        deps, tools, task = self._deps, self._tools, task.strip()
        if not task:
            raise SetupError("research.no_task")
        if len(task) > controls.MAX_CONTRIBUTION:
            raise SetupError("research.long_task", length=len(task), most=controls.MAX_CONTRIBUTION)
        language = await self._discussions.language(server, task, language, locale)
        supervisor, workers = await tools.servers.team(
            language, "all" if is_operator else "for_members" if tool_role else "none"
        )
        models = [deps.models.caller(p.model).info for p in (supervisor, *(w.persona for w in workers))]
        for model in models:
            require_capable(model)
        require_language(language, models)
        await self._discussions.check_room(server, starter, calls=1)
        title = shorten(task, _LONGEST_TITLE)
        return TaskOpened(
            author=starter,
            topic=title,
            details="" if title == task else task,
            language=language,
            recipients=recipients_of(models),
            search=deps.search.names,
            supervisor=supervisor,
            workers=workers,
            most_steps=tools.most_steps,
            most_seconds=tools.most_seconds,
            tool_role=tool_role if any(worker.servers for worker in workers) else "",
        )

    async def start(
        self, opened: TaskOpened, place: Place, uploads: Sequence[Upload] = (), *, shows_paths: bool = False
    ) -> str:
        if len(uploads) > MAX_REFERENCES:
            raise SetupError("research.too_many_files", most=MAX_REFERENCES)
        task = new_id()
        if shows_paths:
            opened = opened.model_copy(update={"folder": str(self._tools.folder(task).path)})
        try:
            files = [await self._store(task, opened.author, upload, "") for upload in uploads]
            return await self._discussions.start(opened, place, inputs=files, discussion=task)
        except MoothallError:
            await self._tools.folder(task).remove()
            raise

    async def add_file(self, task: str, by: Member, upload: Upload, message_id: str = "") -> None:
        def decide(state: State) -> Event:
            _require_room(as_task(state))
            return added

        async with self._sessions.open(task) as session:
            _require_room(as_task(session.state))
            added = await self._store(task, by, upload, message_id)
            try:
                await self._discussions.submit(task, decide)
            except MoothallError:
                # Erasure could not find a file that the log does not know.
                if added.title not in as_task(session.state).files:
                    await self._tools.folder(task).discard([added.title], ())
                raise

    async def approve(self, task: str, by: Member, asked: int, approved: bool) -> None:
        """Approves or refuses a tool call. The front end must have checked that the member may."""
        await self._discussions.submit(task, lambda state: rules.approve(as_task(state), by, asked, approved))

    async def findings(self, state: State) -> list[Document]:
        """A finished task's answers, reports and text files, and the pages that it read."""
        task = as_task(state)
        if not (answers := [answer.text for answer in task.answers if answer.text]):
            raise MoothallError("research.not_finished")
        events = (record.event for record in task.records)
        texts = [*answers, *(e.text for e in events if isinstance(e, Reported) and not e.failed)]
        made = await self._tools.folder(task.id).contents([file.digest for file in task.files.values()])
        for name, content in made.items():
            texts += [name, content if isinstance(content, str) else "\n".join(map(", ".join, content))]
        title = say(task.language, "research.findings", title=task.opened.topic or task.id)
        pages = [Document(s.title, s.text, s.url, s.date, s.pages) for s in task.sources if s.url and s.text]
        found = Document(title, "\n".join(texts))
        return [found, *pages[:_MOST_PAGES]]

    async def _store(self, task: str, by: Member | None, upload: Upload, message_id: str) -> FileAdded:
        text = ""
        with suppress(FetchError):  # Other tools may still have a use for it.
            text = await text_of_file(self._deps.reader, upload.name, upload.content)
        file = await self._tools.folder(task).add(upload.name, upload.content)
        return FileAdded(author=by, message_id=message_id, title=file.name, text=text, digest=file.digest)


def _require_room(state: TaskState) -> None:
    controls.require_open(state)
    if len(state.files) >= MAX_REFERENCES:
        raise MoothallError("research.too_many_files", most=MAX_REFERENCES)
