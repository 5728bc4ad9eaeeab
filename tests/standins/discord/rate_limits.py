"""Discord's rate limits, and the headers that announce some of them."""

import time
from collections import defaultdict, deque
from typing import NamedTuple

INTERACTION_PARAMETER = "interaction_token"


class Limit(NamedTuple):
    requests: int
    seconds: float


class Exceeded(NamedTuple):
    retry_after: float
    scope: str


class RateLimits:
    """A bucket is a fixed window that its first request opens. The hidden limits slide, to be strict."""

    def __init__(self, channel_seconds=60):
        self.overall = Limit(50, 1)
        self.channel_webhooks = Limit(30, channel_seconds)
        self.webhook = Limit(5, 2)
        self.bot_messages = Limit(5, 5)
        self._buckets = {}
        self._recent = defaultdict(deque)

    def admit(self, request):
        """The reply's headers, and what was exceeded, if anything. An admitted request is counted."""
        if INTERACTION_PARAMETER in request.params:
            return roomy_headers(request.route), None
        now = time.monotonic()
        if wait := self._wait("overall", self.overall, now):
            return {"X-RateLimit-Global": "true"}, Exceeded(wait, "global")
        self._recent["overall"].append(now)
        if "webhook_token" in request.params:
            limit, key = self.webhook, ("webhook", request.params["webhook_id"])
        elif request.route == "create_message":
            limit, key = self.bot_messages, ("messages", request.params["channel_id"])
        else:
            return roomy_headers(request.route), None
        resets_at, used = self._buckets.get(key, (0, 0))
        if resets_at <= now:
            resets_at, used = now + limit.seconds, 0
        exceeded = Exceeded(resets_at - now, "user") if used >= limit.requests else None
        exceeded = exceeded or self._count_for_channel(request, now)
        used += not exceeded
        self._buckets[key] = resets_at, used
        return headers(key[0], limit.requests, limit.requests - used, resets_at - now), exceeded

    def _count_for_channel(self, request, now):
        if request.route != "execute_webhook":
            return None
        webhook = request.discord.webhooks.get(request.id("webhook_id"))
        key = webhook and webhook.channel.id
        if wait := self._wait(key, self.channel_webhooks, now):
            return Exceeded(wait, "shared")
        self._recent[key].append(now)
        return None

    def _wait(self, key, limit, now):
        recent = self._recent[key]
        while recent and recent[0] <= now - limit.seconds:
            recent.popleft()
        return recent[0] + limit.seconds - now if len(recent) >= limit.requests else 0


def headers(bucket, limit, remaining, reset_after):
    return {
        "X-RateLimit-Bucket": bucket,
        "X-RateLimit-Limit": str(limit),
        "X-RateLimit-Remaining": str(remaining),
        "X-RateLimit-Reset": f"{time.time() + reset_after:.3f}",
        "X-RateLimit-Reset-After": f"{reset_after + 0.0005:.3f}",
    }


def roomy_headers(bucket):
    """Without any, discord.py sends one request at a time in each bucket."""
    return headers(bucket, 1000, 999, 1)
