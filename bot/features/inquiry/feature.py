"""Registers the inquiry."""

from bot.core.feature import Format
from bot.features.inquiry import exports, rules, views
from bot.features.inquiry.events import EVENTS
from bot.features.inquiry.service import Inquiries
from bot.features.inquiry.state import InquiryState

FEATURE = Format(
    name="inquiry",
    events=EVENTS,
    begin=InquiryState,
    next_step=rules.next_step,
    hear=rules.hear,
    resume=rules.resume,
    handler=lambda service: service.of(Inquiries).steps(),
    strings="inquiry",
    post=views.post,
    json_fields=views.json_fields,
    progress=views.progress,
    exports={
        "md": exports.as_markdown,
        "json": exports.as_json,
        "html": exports.as_html,
        "png": exports.as_png,
    },
    replies_only=True,
    cogs=("cogs.inquiry",),
    before_delivery=lambda service, place, state, record: service.of(Inquiries).take_outcome(
        place, state, record
    ),
)
