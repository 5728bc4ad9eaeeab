"""Discord's error replies, split by whether a correct client could have avoided them."""

# The request was wrong in itself.
BREACHES = {
    10062: (404, "Unknown interaction"),
    30015: (400, "Maximum number of attachments in a message reached (10)"),
    40005: (413, "Request entity too large"),
    40058: (400, "Cannot send a message in a forum channel"),
    40060: (400, "Interaction has already been acknowledged."),
    40067: (400, "A tag is required to create a forum post in this channel"),
    50005: (403, "Cannot edit a message authored by another user"),
    50006: (400, "Cannot send an empty message"),
    50024: (400, "Cannot execute action on this channel type"),
    50035: (400, "Invalid Form Body"),
    50109: (400, "The request body contains invalid JSON."),
    220001: (400, "Webhooks posted to forum channels must have a thread_name or thread_id"),
    220002: (400, "Webhooks posted to forum channels cannot have both a thread_name and thread_id"),
    220003: (400, "Webhooks can only create threads in forum channels"),
}

# The request met a state of the server that can change at any moment, so any client has to cope.
REFUSALS = {
    0: (401, "401: Unauthorized"),
    10003: (404, "Unknown Channel"),
    10004: (404, "Unknown Guild"),
    10007: (404, "Unknown Member"),
    10008: (404, "Unknown Message"),
    10013: (404, "Unknown User"),
    10015: (404, "Unknown Webhook"),
    30007: (400, "Maximum number of webhooks reached (15)"),
    50001: (403, "Missing Access"),
    50007: (403, "Cannot send messages to this user"),
    50013: (403, "Missing Permissions"),
    50027: (401, "Invalid Webhook Token"),
    50083: (400, "Thread is archived"),
    160002: (403, "Cannot reply without permission to read message history"),
    160004: (400, "A thread has already been created for this message"),
    160005: (403, "Thread is locked"),
    400001: (403, "Access to file uploads has been limited for this guild"),
}

ERRORS = BREACHES | REFUSALS


class ApiError(Exception):
    def __init__(self, code, detail="", *, field=None, breach=None):
        self.code = code
        self.status, self.message = ERRORS[code]
        self.detail = detail
        self.field = field
        self.is_breach = code in BREACHES if breach is None else breach
        super().__init__(": ".join(part for part in (f"{code} {self.message}", field, detail) if part))

    def payload(self):
        payload = {"code": self.code, "message": self.message}
        if self.field:
            payload["errors"] = {self.field: {"_errors": [{"code": "INVALID", "message": self.detail}]}}
        return payload


class NotModelledError(Exception):
    """The client asked for something that Discord has and this stand-in lacks."""


def require(condition, field, detail):
    if not condition:
        raise ApiError(50035, detail, field=field)


def require_length(value, field, most, least=0):
    """Discord counts code points, as `len` does."""
    length = len(value or ())
    require(least <= length <= most, field, f"Must be between {least} and {most} in length, not {length}.")
