"""The limits on what a message may hold."""

from .components import check_message_components
from .errors import ApiError, NotModelledError, require, require_length

COMPONENTS_V2 = 1 << 15
FILE_LIMIT = 10 * 1024 * 1024
REQUEST_LIMIT = 25 * 1024 * 1024


def check_message(body, files=(), kept_attachments=0):
    """For an edit, `body` is the message as it would be afterwards."""
    if body.get("poll") or body.get("sticker_ids"):
        raise NotModelledError("polls and stickers")
    content, embeds, components = body.get("content"), body.get("embeds"), body.get("components")
    version_two = bool((body.get("flags") or 0) & COMPONENTS_V2)
    require_length(content, "content", 2000)
    require(not (version_two and (content or embeds)), "flags", "Components V2 excludes content and embeds.")
    _check_embeds(embeds or [])
    check_message_components(components or [], version_two=version_two)
    _check_allowed_mentions(body.get("allowed_mentions") or {})
    if len(files) + kept_attachments > 10:
        raise ApiError(30015)
    sizes = [len(data) for _, data in files]
    if max(sizes, default=0) > FILE_LIMIT or sum(sizes) > REQUEST_LIMIT:
        raise ApiError(40005)
    if not ((content or "").strip() or embeds or components or files or kept_attachments):
        raise ApiError(50006)


def embed_texts(embed):
    """Each piece of an embed's text, in reading order, as (field, text, limit)."""
    yield "author.name", (embed.get("author") or {}).get("name"), 256
    yield "title", embed.get("title"), 256
    yield "description", embed.get("description"), 4096
    for field in embed.get("fields") or ():
        yield "fields.name", field.get("name"), 256
        yield "fields.value", field.get("value"), 1024
    yield "footer.text", (embed.get("footer") or {}).get("text"), 2048


def _check_embeds(embeds):
    require_length(embeds, "embeds", 10)
    total = 0
    for embed in embeds:
        require_length(embed.get("fields"), "embeds.fields", 25)
        size = 0
        for field, text, limit in embed_texts(embed):
            require_length(text, f"embeds.{field}", limit)
            size += len(text or "")
        has_picture = embed.get("image") or embed.get("thumbnail")
        require(size or has_picture, "embeds.description", "This field is required")
        url = embed.get("url")
        require(not url or url.startswith(("http://", "https://")), "embeds.url", "Not a well formed URL.")
        total += size
    require(total <= 6000, "embeds", f"Embed size {total} exceeds maximum size of 6000")


def _check_allowed_mentions(allowed):
    for kind in ("users", "roles"):
        require_length(allowed.get(kind), f"allowed_mentions.{kind}", 100)
        conflict = allowed.get(kind) and kind in (allowed.get("parse") or ())
        require(not conflict, "allowed_mentions", f'parse:["{kind}"] and {kind}: [ids...] are exclusive.')
