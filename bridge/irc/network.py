"""One IRC network, connected for as long as the bot runs."""

import asyncio
import logging
import ssl
import time

from irctokens import Line

from teban.bridge.backoff import Backoff, stored
from teban.bridge.backup import RESTORED, announce_restore
from teban.bridge.delivery import Delivery
from teban.bridge.fatal import Fatal
from teban.bridge.hub import Hub
from teban.bridge.irc.config import IrcConfig
from teban.bridge.irc.connection import Connection, tls_context
from teban.bridge.irc.login import Login
from teban.bridge.irc.roster import is_guest
from teban.bridge.irc.sender import Sender
from teban.bridge.irc.session import Session, room_id
from teban.bridge.irc.wire import plain
from teban.core.storage import Notes

log = logging.getLogger(__name__)
LOGIN_SECONDS = 90.0
#: A connection that lasted this long was healthy, and the next is tried at once.
HEALTHY_SECONDS = 60.0
#: About two lines, so that a game reply never waits long behind relayed talk.
BATCH_BYTES = 700
#: Addresses take turns line by line, so one long reply does not hold up the others.
ADDRESSES_AT_ONCE = 16


async def serve(name: str, config: IrcConfig, hub: Hub) -> None:
    await Network(f"irc.{name}", config, hub).run()


class Network:
    def __init__(self, name: str, config: IrcConfig, hub: Hub) -> None:
        self._name = name
        self._config = config
        self._hub = hub
        self._session: Session | None = None
        try:
            self._tls = tls_context(config)
        except OSError as error:
            raise Fatal(f"[{name}] cannot read certificates from tls_ca {config.tls_ca}: {error}") from error
        send = Sender(config, hub, lambda: self._session).send
        self._delivery = Delivery(hub, name, send, max_bytes=BATCH_BYTES, parallel=ADDRESSES_AT_ONCE)

    async def run(self) -> None:
        await stored(self._forget_guests)
        await stored(self._announce_restore)
        async with asyncio.TaskGroup() as group:
            group.create_task(self._delivery.run())
            backoff = Backoff(1.0, 60.0)
            while True:
                started = time.monotonic()
                try:
                    await self._connect()
                except* OSError as errors:
                    log.warning("%s: %s; trying again", self._name, self._explain(errors.exceptions[0]))
                except* Exception:
                    log.exception("%s: a fault in teban; reconnecting", self._name)
                await stored(self._forget_guests)
                if time.monotonic() - started > HEALTHY_SECONDS:
                    backoff.reset()
                await backoff.wait()

    async def _connect(self) -> None:
        connection = await Connection.open(self._config, self._tls)
        try:
            login = Login(connection, self._config)
            unread = await self._log_in(connection, login)
            self._session = Session(self._name, self._config, self._hub, connection, login, self._delivery.resume)
            log.info("%s: connected to %s as %s", self._name, self._config.host, login.nick)
            await self._session.run(unread)
        except asyncio.CancelledError:
            await connection.quit()
            raise
        finally:
            self._session = None
            connection.close()

    async def _log_in(self, connection: Connection, login: Login) -> list[Line]:
        """Register, and return the lines that came after."""
        unread: list[Line] = []
        async with asyncio.timeout(LOGIN_SECONDS):
            login.begin()
            while not login.done:
                for line in await connection.read():
                    if login.done:
                        unread.append(line)
                    else:
                        connection.observe(line)
                        login.apply(line)
        return unread

    def _forget_guests(self) -> None:
        """Nobody without an account can be vouched for across a gap. Those with one are presumed still there."""
        rooms = self._hub.engine.rooms
        configured = {room_id(self._name, channel) for channel in self._config.keys}
        for room in rooms.on_network(self._name):
            staying = [member for member in rooms.members(room.id) if not is_guest(member.user)]
            rooms.set_members(room.id, staying if room.id in configured else ())

    def _announce_restore(self) -> None:
        """IRC keeps no history to show who played on after the backup, so every channel is told."""
        engine = self._hub.engine
        notes = Notes(engine.database, self._name)
        if backed_up_at := notes.get(RESTORED):
            with engine.database.transaction():
                for room in (room_id(self._name, channel) for channel in self._config.keys):
                    if engine.rooms.get(room):
                        announce_restore(engine, room, float(backed_up_at))
                notes.set(RESTORED, None)

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, ssl.SSLCertVerificationError):
            return f"the certificate of {self._config.host} is not trusted ({error.verify_message}); see tls_ca"
        if isinstance(error, ssl.SSLError):
            return f"TLS failed ({error.reason}); check port and tls"
        if isinstance(error, TimeoutError):
            return f"no answer from {self._config.host}"
        return plain(str(error)) or "the connection was cut; check port and tls"
