"""PostgreSQL, through a small pool of asyncpg connections."""

import asyncio
import ssl
from functools import partial
from typing import Any

import asyncpg
from sqlalchemy import Connection, event
from sqlalchemy.exc import DBAPIError, DisconnectionError, InvalidRequestError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from bot.core.errors import MoothallError, SetupError, StoreError
from bot.store.database import T, Work, bring_up_to_date, is_current, wait_uninterrupted
from bot.store.postgres_url import Address

POOL_SIZE = 5
MIGRATION_SECONDS = 600.0
_FAILURES = (
    DBAPIError,
    InvalidRequestError,
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
# By SQLSTATE, or by its first two characters.
_FAULTS = {
    "08": "store.unreachable",
    "25006": "store.forbidden",
    "25P03": "store.timeout",
    "28": "store.login",
    "3D": "store.no_database",
    "42501": "store.forbidden",
    "53100": "store.full",
    "53300": "store.crowded",
    "55P03": "store.timeout",
    "57014": "store.timeout",
    "57": "store.unreachable",
}
# No index holds erasable text, so the costly passes are left to autovacuum.
_VACUUM = (
    "VACUUM (SKIP_LOCKED, INDEX_CLEANUP false, TRUNCATE false) discussions, events, schedule_votes, "
    "readings, reading_parts, reading_terms, quiz_questions, quiz_progress"
)


class Postgres:
    def __init__(self, address: Address, deadline: float) -> None:
        self._address = address
        self._deadline = deadline
        self.location = address.location
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=self._connect,
            isolation_level="READ COMMITTED",
            pool_size=POOL_SIZE,
            max_overflow=0,
            pool_recycle=240,  # Before a firewall silently forgets an idle connection.
            hide_parameters=True,
        )
        event.listen(self._engine.sync_engine, "checkout", _refuse_if_closed)
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self._outside_transactions = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        self._turns = asyncio.Semaphore(POOL_SIZE)  # First come, first served, which the pool is not.
        self._in_flight: set[asyncio.Task[Any]] = set()
        self._drivers: set[asyncpg.Connection] = set()
        self._closed = False

    async def open(self) -> None:
        if not await self.read(partial(is_current, location=self.location)):
            # Alembic blocks between its statements, so it gets a thread and an event loop of its own.
            loop = asyncio.get_running_loop()
            await wait_uninterrupted(loop.run_in_executor(None, lambda: asyncio.run(self._migrate())))

    async def close(self) -> None:
        self._closed = True
        await wait_uninterrupted(asyncio.create_task(self._close()))

    async def read(self, work: Work[T]) -> T:
        return await self._run(self._snapshots, work)

    async def write(self, work: Work[T]) -> T:
        return await self._run(self._engine, work)

    async def purge(self) -> None:
        await self._run(self._outside_transactions, lambda connection: connection.exec_driver_sql(_VACUUM))

    async def _migrate(self) -> None:
        migrator = Postgres(self._address, MIGRATION_SECONDS)
        try:
            await migrator.write(partial(bring_up_to_date, location=self.location))
        finally:
            await migrator.close()

    async def _close(self) -> None:
        if self._in_flight:
            await asyncio.wait(self._in_flight)
        for driver in self._drivers:
            driver.terminate()  # A polite goodbye would wait for a hung server.
        await self._engine.dispose()

    async def _connect(self) -> asyncpg.Connection:
        driver = await asyncpg.connect(self._address.dsn, timeout=self._deadline)
        self._drivers = {known for known in self._drivers if not known.is_closed()} | {driver}
        # The server, too, gives up on us: a frozen process must not keep the others' tallies locked.
        limit = round(self._deadline * 1000)
        timer = asyncio.get_running_loop().call_later(self._deadline, driver.terminate)
        try:
            await driver.execute(
                f"SET statement_timeout = {limit}; SET idle_in_transaction_session_timeout = {limit}"
            )
        except BaseException:
            driver.terminate()
            raise
        finally:
            timer.cancel()
        return driver

    async def _run(self, engine: AsyncEngine, work: Work[T]) -> T:
        if self._closed:
            raise StoreError("store.closed")
        task = asyncio.create_task(self._attempt(engine, work))
        self._in_flight.add(task)
        task.add_done_callback(self._in_flight.discard)
        return await wait_uninterrupted(task)

    async def _attempt(self, engine: AsyncEngine, work: Work[T]) -> T:
        loop = asyncio.get_running_loop()
        until = loop.time() + self._deadline
        try:
            async with asyncio.timeout_at(until) as timeout, self._turns, engine.connect() as connection:
                # Cancelling a query waits for the server's answer, so from here the deadline cuts the line.
                timeout.reschedule(None)
                driver: Any = (await connection.get_raw_connection()).driver_connection
                timer = loop.call_at(until, driver.terminate)
                try:
                    return await connection.run_sync(_transact, work)
                finally:
                    timer.cancel()
        except _FAILURES as error:
            failure = StoreError("store.timeout") if loop.time() >= until else _explain(error)
        raise failure  # Out here, it carries no cause that could quote a member's text or the password.


def _transact(connection: Connection, work: Work[T]) -> T:
    with connection.begin():
        return work(connection)


def _refuse_if_closed(adapted: Any, _record: object, _proxy: object) -> None:
    """Makes the pool replace a connection that the server has dropped, without a round trip to find out."""
    if adapted.driver_connection.is_closed():
        raise DisconnectionError


def _explain(error: Exception) -> MoothallError:
    cause = getattr(error, "orig", None) or error
    if isinstance(cause.__cause__ or cause, asyncpg.ClientConfigurationError):
        return SetupError("store.bad_url")
    if isinstance(cause, ssl.SSLError | FileNotFoundError) or "rejected SSL" in str(cause):
        return StoreError("store.tls")
    state = getattr(cause, "sqlstate", None) or "08"
    key = _FAULTS.get(state) or _FAULTS.get(state[:2])
    return StoreError(key) if key else StoreError("store.failed", code=state)
