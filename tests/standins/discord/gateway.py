"""The gateway: sessions, shards, resuming, and the ways a connection can end."""

import asyncio
import contextlib
import json
import secrets
from collections import deque

from aiohttp import WSMsgType, web

from .snowflakes import shard_of
from .waiting import DEFAULT_TIMEOUT

DISPATCH, HEARTBEAT, IDENTIFY, PRESENCE, RESUME, RECONNECT = 0, 1, 2, 3, 6, 7
INVALID_SESSION, HELLO, HEARTBEAT_ACK = 9, 10, 11
GUILDS, MEMBERS, WEBHOOKS, PRESENCES, GUILD_MESSAGES, MESSAGE_CONTENT = 1, 2, 32, 256, 512, 32768
INTENT_BY_EVENT_PREFIX = {"MESSAGE": GUILD_MESSAGES, "WEBHOOKS": WEBHOOKS, "INTERACTION": 0}
SESSION_ENDING_CODES = {1000, 1001, 4004, 4007, 4009, 4010, 4011, 4012, 4013, 4014}
REPLAYABLE_EVENTS = 5000


class Connection:
    """One socket. Frames pass through a queue so that events can be raised in order from plain functions."""

    def __init__(self, socket, transport):
        self.socket = socket
        self.transport = transport
        self.session = None
        self.outbox = asyncio.Queue()

    def send(self, op, data=None):
        self.outbox.put_nowait(json.dumps({"op": op, "d": data, "s": None, "t": None}))

    def close(self, code):
        self.outbox.put_nowait(code)

    async def write(self):
        with contextlib.suppress(ConnectionError):
            while isinstance(frame := await self.outbox.get(), str):
                await self.socket.send_str(frame)
            await self.socket.close(code=frame)


class Session:
    def __init__(self, shard, shard_count, intents):
        self.id = secrets.token_hex(16)
        self.shard = shard
        self.shard_count = shard_count
        self.intents = intents
        self.sequence = 0
        self.sent = deque(maxlen=REPLAYABLE_EVENTS)
        self.connection = None

    def serves(self, guild_id):
        return shard_of(guild_id, self.shard_count) == self.shard

    def send(self, event, payload):
        self.sequence += 1
        frame = json.dumps({"op": DISPATCH, "t": event, "s": self.sequence, "d": payload})
        if event != "RESUMED":
            self.sent.append((self.sequence, frame))
        if self.connection:
            self.connection.outbox.put_nowait(frame)

    def attach(self, connection):
        self.detach()
        self.connection, connection.session = connection, self

    def detach(self):
        connection, self.connection = self.connection, None
        if connection:
            connection.session = None
        return connection


class Gateway:
    """The disturbances act on every connected shard, or on one. Follow them with `wait_ready`."""

    def __init__(self, discord):
        self._discord = discord
        self._sessions = {}
        self._connections = set()
        self._reachable = asyncio.Event()
        self._reachable.set()
        self.identifies = []  # The payloads, refused ones included, without the token.
        self.resumes = 0
        self.presences = []
        self.refuse_with = None  # A close code for every identify and resume from now on.

    @property
    def sessions(self):
        return [session for session in self._sessions.values() if session.connection]

    async def reconnect(self, shard=None):
        for connection in self._detach(shard, resumable=True):
            connection.send(RECONNECT)

    async def drop(self, shard=None):
        for connection in self._detach(shard, resumable=True):
            connection.transport.abort()

    async def invalidate(self, shard=None, *, resumable=False):
        for connection in self._detach(shard, resumable):
            connection.send(INVALID_SESSION, resumable)

    async def close(self, code, shard=None):
        for connection in self._detach(shard, resumable=code not in SESSION_ENDING_CODES):
            connection.close(code)

    @contextlib.asynccontextmanager
    async def outage(self, shard=None, *, resumable=True):
        """Keep the bot away for the block. Afterwards it is replayed what it missed, or it is not."""
        self._reachable.clear()
        for connection in self._detach(shard, resumable):
            connection.close(4000)
        try:
            yield
        finally:
            self._reachable.set()

    async def wait_serving(self, guild_id):
        await self._discord.changed.until(
            lambda: any(session.serves(guild_id) for session in self.sessions),
            DEFAULT_TIMEOUT,
            lambda: f"the server's shard to connect{self._discord.diagnosis()}",
        )

    def dispatch(self, guild_id, event, payload):
        """`payload` may be a function of whether the session has the message-content intent."""
        intent = INTENT_BY_EVENT_PREFIX.get(event.partition("_")[0], GUILDS)
        for session in self._sessions.values():
            if session.serves(guild_id) and session.intents & intent == intent:
                has_content = bool(session.intents & MESSAGE_CONTENT)
                session.send(event, payload(has_content) if callable(payload) else payload)

    def shut_down(self):
        self._reachable.set()
        for connection in self._connections:
            connection.transport.abort()

    async def serve(self, request):
        socket = web.WebSocketResponse(compress=False, timeout=1)
        await socket.prepare(request)
        connection = Connection(socket, request.transport)
        self._connections.add(connection)
        writer = asyncio.create_task(connection.write())
        try:
            await self._reachable.wait()
            connection.send(HELLO, {"heartbeat_interval": 41250})
            while (frame := await socket.receive()).type is WSMsgType.TEXT:
                self._receive(connection, frame.data)
            if frame.type is WSMsgType.CLOSING:
                await writer
            elif frame.type is WSMsgType.CLOSE and frame.data in (1000, 1001) and connection.session:
                del self._sessions[connection.session.id]
        finally:
            if connection.session:
                connection.session.detach()
            self._connections.discard(connection)
            self._discord.changed.notify()
            writer.cancel()
            await asyncio.gather(writer, return_exceptions=True)
        return socket

    def _detach(self, shard, resumable):
        sessions = [session for session in self.sessions if shard in (None, session.shard)]
        assert sessions, "No such shard is connected"
        if not resumable:
            for session in sessions:
                del self._sessions[session.id]
        return [session.detach() for session in sessions]

    def _receive(self, connection, text):
        frame = json.loads(text)
        op, data = frame["op"], frame.get("d")
        if len(text.encode()) > 4096:
            self._discord.violations.append("gateway: a frame exceeds 4096 bytes")
            connection.close(4002)
        elif op == HEARTBEAT:
            connection.send(HEARTBEAT_ACK)
        elif op == IDENTIFY:
            self._identify(connection, data)
        elif op == RESUME:
            self._resume(connection, data)
        elif op == PRESENCE:
            self.presences.append(data)
        else:
            self._discord.violations.append(f"gateway: opcode {op} is not modelled")
        self._discord.changed.notify()

    def _refusal(self, data):
        return self.refuse_with or (4004 if data["token"] != self._discord.token else None)

    def _identify(self, connection, data):
        discord = self._discord
        shard, shard_count = data.get("shard") or (0, 1)
        withheld = MEMBERS | PRESENCES | (0 if discord.message_content else MESSAGE_CONTENT)
        code = self._refusal(data)
        self.identifies.append({key: value for key, value in data.items() if key != "token"})
        code = code or (
            4010 if not 0 <= shard < shard_count else 4014 if data["intents"] & withheld else None
        )
        if code:
            connection.close(code)
            return
        # A shard that starts afresh will never resume its old session, so stop collecting events for it.
        self._sessions = {
            key: old for key, old in self._sessions.items() if old.connection or old.shard != shard
        }
        session = Session(shard, shard_count, data["intents"])
        self._sessions[session.id] = session
        session.attach(connection)
        guilds = [guild for guild in discord.guilds.values() if guild.has_bot and session.serves(guild.id)]
        ready = {
            "v": 10,
            "user": discord.bot_user.payload(),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "resume_gateway_url": discord.gateway_url,
            "shard": [shard, shard_count],
            "application": {"id": str(discord.application_id), "flags": discord.application_flags},
        }
        session.send("READY", ready)
        for guild in guilds:
            if guild.available and session.intents & GUILDS:
                session.send("GUILD_CREATE", guild.gateway_payload() | {"unavailable": False})

    def _resume(self, connection, data):
        if code := self._refusal(data):
            connection.close(code)
            return
        session, seen = self._sessions.get(data["session_id"]), data["seq"] or 0
        if session is None or session.sent[0][0] > seen + 1:
            connection.send(INVALID_SESSION, False)
            return
        self.resumes += 1
        session.attach(connection)
        for sequence, frame in session.sent:
            if sequence > seen:
                connection.outbox.put_nowait(frame)
        session.send("RESUMED", {})
