"""Builds the engine's dependencies from the settings, and closes them again."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from bot.adapters.feeds import FeedReader
from bot.adapters.models import ModelAccess, identify_model, open_model
from bot.adapters.models.access import Progress, ignore_progress
from bot.adapters.painter import paint
from bot.adapters.presets import PresetFiles
from bot.adapters.references import ReferenceReader
from bot.adapters.search import SearchAccess, open_search
from bot.config import Settings
from bot.core.feature import features
from bot.discord_ui.options import DiscordOptions
from bot.engine.caller import Caller, Models
from bot.engine.dependencies import Defaults, Dependencies, Resources
from bot.engine.policies import Policies
from bot.engine.ports import Clock
from bot.store import open_store


@asynccontextmanager
async def open_dependencies(
    settings: Settings, on_progress: Progress = ignore_progress
) -> AsyncIterator[Dependencies]:
    access = _model_access(settings, on_progress)
    clock = Clock()
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings.database_url, settings.home))
        policies = Policies(store.key_values, settings.caps)

        def open_caller(name: str) -> Caller:
            model = open_model(name, access)
            stack.push_async_callback(model.close)
            return Caller(
                model, store.ledger, policies, clock, settings.rpm_for(name), settings.slots_for(name)
            )

        identify = partial(identify_model, access=access)
        models = Models(open_caller, settings.model, settings.judge_model, identify, settings.member_models)
        # A missing key or address is named now, and not in the middle of a debate.
        models.offered()
        models.judge()
        yield Dependencies(
            store=store,
            policies=policies,
            presets=PresetFiles(settings.personas),
            reader=await stack.enter_async_context(ReferenceReader(settings.allow_hosts)),
            search=await stack.enter_async_context(open_search(search_access(settings))),
            feeds=FeedReader(settings.allow_hosts, {"en": settings.feeds_en, "ja": settings.feeds_ja}),
            painter=paint,
            models=models,
            clock=clock,
            resources=await stack.enter_async_context(open_resources(settings)),
            defaults=Defaults(
                settings.history_depth, settings.language, grounding="google" in settings.search
            ),
        )


@asynccontextmanager
async def open_resources(settings: Settings) -> AsyncIterator[Resources]:
    async with AsyncExitStack() as stack:
        yield Resources(
            *[await stack.enter_async_context(each.open_resource(settings)) for each in features()]
        )


def _model_access(settings: Settings, on_progress: Progress) -> ModelAccess:
    return ModelAccess(
        cache=settings.cache / "models",
        gemini_key=settings.gemini_key,
        gemini_base_url=settings.gemini_base_url,
        vertex=settings.vertex,
        vertex_project=settings.vertex_project,
        vertex_location=settings.vertex_location,
        openai_base_url=settings.openai_base_url,
        openai_key=settings.openai_key,
        servers=settings.model_servers,
        timeout=settings.model_timeout,
        context_tokens=settings.context_tokens,
        reading_tokens=settings.reading_tokens,
        prompts=settings.prompts,
        prices=settings.prices,
        on_progress=on_progress,
    )


def search_access(settings: Settings) -> SearchAccess:
    return SearchAccess(
        services=settings.search,
        contact=settings.contact,
        openalex_key=settings.openalex_key,
        tavily_key=settings.tavily_key,
        wikipedia_url=settings.wikipedia_url,
        openalex_url=settings.openalex_url,
        crossref_url=settings.crossref_url,
        arxiv_url=settings.arxiv_url,
        tavily_url=settings.tavily_url,
        searxng_url=settings.searxng_url,
    )


def discord_options(settings: Settings) -> DiscordOptions:
    return DiscordOptions(
        token=settings.discord_token,
        api_url=settings.discord_api_url,
        gateway_url=settings.discord_gateway_url,
        servers=frozenset(settings.servers),
        shard_count=settings.shard_count,
        shard_ids=settings.shard_ids,
        pace=settings.pace,
        idle_hours=settings.idle_hours,
        retention_days=settings.retention_days,
    )
