"""One connection's life after login: staying in the channels, knowing who is there, and passing on what they say."""

import asyncio
import logging
import time
from collections.abc import Callable

from irctokens import Line

from teban.bridge.backoff import Alarm, stored
from teban.bridge.hub import Hub
from teban.bridge.irc.accounts import Accounts
from teban.bridge.irc.config import IrcConfig
from teban.bridge.irc.connection import Connection
from teban.bridge.irc.dialect import ascii_lower
from teban.bridge.irc.inbox import Inbox, Speech
from teban.bridge.irc.login import Login
from teban.bridge.irc.roster import WHO_TOKEN, Roster, is_guest
from teban.bridge.irc.strangers import Strangers
from teban.bridge.irc.wire import plain
from teban.core.errors import StorageError
from teban.core.link import announce_lost, catch_up, notify, succeed
from teban.core.messages import Member, Message
from teban.core.text import Text

log = logging.getLogger(__name__)
#: How often a channel that shut us out, or our nick, is tried again, and a silent server is pinged.
RETRY_SECONDS = 30.0
_ACTION = "\x01ACTION "


class Session:
    def __init__(
        self,
        network: str,
        config: IrcConfig,
        hub: Hub,
        connection: Connection,
        login: Login,
        on_reachable: Callable[[], None],
    ) -> None:
        self.connection = connection
        self._network = network
        self._config = config
        self._hub = hub
        self._on_reachable = on_reachable
        self._features = login.dialect.features
        self._fold = login.dialect.fold
        self._echoes = "echo-message" in login.capabilities
        self._roster = Roster(network, login.nick, login.dialect)
        self._accounts = Accounts(connection, self._roster, login.capabilities)
        self._strangers = Strangers(self._roster)
        self._channels = {self._fold(name): name for name in config.keys}
        #: The channels whose members are fully known, and the server's time when each was joined.
        self._settled: set[str] = set()
        self._joined_at: dict[str, str] = {}
        self._complaints: dict[str, str] = {}
        #: The channels whose history the server is replaying without times.
        self._replaying: set[str] = set()
        self._inbox = Inbox(hub.engine, network, self.channel_of)
        self._due = Alarm()
        self._database_is_down = False
        self._upkeep = Alarm()

    def channel_of(self, room: str) -> str | None:
        """The channel to send a room's replies to, while the bot is in it."""
        return next((self._channels[channel] for channel in self._settled if self._room(channel) == room), None)

    def nick_of(self, user: str) -> str | None:
        """The nick that certainly belongs to a user at this moment."""
        own = [client for client in self._roster.clients() if user in (client.user, client.former)]
        return max(own, key=lambda client: client.spoke_at).nick if own else self._strangers.nick_of(user)

    async def notice(self, find_target: Callable[[], str], text: str) -> list[Line]:
        """Send one line to whomever `find_target` names when its turn comes, and return the numerics that it drew."""
        # Servers count a PING as a line, so where it can the notice serves as its own receipt.
        copies = not self._echoes and self._features.get("MAXTARGETS", "1") not in ("0", "1")

        def compose() -> list[tuple[str, str, str]]:
            return [("NOTICE", f"{find_target()},{self._roster.nick}" if copies else find_target(), text)]

        return await self.connection.exchange(compose, receipt="NOTICE" if self._echoes or copies else None)

    async def run(self, unread: list[Line]) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_place())
            group.create_task(self._pass_on_when_due())
            group.create_task(self._accounts.run(self._inbox.speakers, self._due.ring))
            while True:
                for line in unread:
                    self._apply(line)
                    if line.command == "PRIVMSG":
                        self._pass_on_now()
                self._pass_on_now()
                unread = await self.connection.read()

    def _room(self, channel: str) -> str:
        return room_id(self._network, self._channels[channel])

    def _apply(self, line: Line) -> None:
        nick, tags = line.hostmask.nickname if line.source else "", line.tags or {}
        self.connection.observe(line, own=self._roster.is_me(nick))
        self._roster.apply(line)
        self._settled.intersection_update(self._roster.channels)
        match [line.command, *line.params]:
            case ["PRIVMSG", target, text] if "!" in (line.source or "") and not self._roster.is_me(nick):
                self._hear(line, target, text)
            case ["NOTICE", channel, _] if "!" not in (line.source or "") and self._fold(channel) in self._settling:
                self._replaying.add(self._fold(channel))
            case ["JOIN", channel, *_] if self._roster.is_me(nick):
                self._joined_at[self._fold(channel)] = tags.get("time", "")
                self._upkeep.ring()
            case ["JOIN", *_]:
                self._accounts.alarm.ring()
            case ["INVITE", _, channel] if self._fold(channel) in self._channels:
                self._upkeep.ring()
            case ["KICK", channel, victim, *_] if self._roster.is_me(victim):
                log.warning("%s: kicked from %s by %s", self._network, channel, nick)
            case ["QUIT" | "NICK", *_] if self._fold(nick) == self._fold(self._config.nick):
                self._upkeep.ring()

    def _hear(self, line: Line, target: str, text: str) -> None:
        nick, tags = line.hostmask.nickname, line.tags or {}
        emote = text.startswith(_ACTION)
        if text.startswith("\x01") and not emote:
            return
        channel = None if self._roster.is_me(target) else self._fold(target)
        client = self._roster.find(nick)
        if channel is not None:
            joined_at = self._joined_at.get(channel, "")
            replayed = tags["time"] < joined_at if "time" in tags else channel in self._replaying
            if replayed or channel not in self._channels or client is None or channel not in client.channels:
                return
        if client is None:
            client = self._strangers.client(line.hostmask)
        else:
            self._accounts.heard(client, tags)
        client.spoke_at = time.monotonic()
        if (text := plain(text.removeprefix(_ACTION))).strip():
            self._inbox.add(Speech(client, channel, text, emote))

    @property
    def _settling(self) -> set[str]:
        return (self._channels.keys() & self._roster.channels.keys()) - self._settled

    def _pass_on_now(self) -> None:
        """It never waits for the database: a connection that is not read misses quits and is dropped."""
        if self._database_is_down:
            return
        try:
            self._pass_on()
        except StorageError:
            self._database_is_down = True
        if self._database_is_down or self._inbox.speakers():
            self._due.ring()

    async def _pass_on_when_due(self) -> None:
        with self._hub.listening(self._due):
            while True:
                pause = self._inbox.seconds_to_next_paste()
                await stored(self._pass_on)
                self._database_is_down = False
                await self._due.wait(pause)

    def _pass_on(self) -> None:
        """Tell the engine who is present, then what they said, in order."""
        engine, inbox = self._hub.engine, self._inbox
        self._publish()
        while inbox.overflowed:
            notify(engine, inbox.overflowed[-1].user, Text("link.too_fast"))
            inbox.overflowed.pop()
            self._hub.changed()
        while not self._settling and (speech := inbox.first()) and not self._accounts.in_doubt(speech.client):
            client, room = speech.client, None if speech.channel is None else self._room(speech.channel)
            message = Message(
                sender=client.user,
                name=client.nick,
                text=speech.text,
                room=room,
                emote=speech.emote,
                sent_at=speech.heard_at,
            )
            inbox.finish(speech, engine.handle(message).replies)
            self._hub.changed()

    def _publish(self) -> None:
        engine, roster = self._hub.engine, self._roster
        due = (roster.changed & self._channels.keys()) - self._settling
        if not (due or roster.logins):
            return
        arrived = False
        with engine.database.transaction():
            for guest, account in roster.logins:
                if engine.rooms.of_user(guest):  # most are named on arrival, before any table has heard of them
                    succeed(engine, guest, account)
            for channel in due:
                room, members = self._room(channel), roster.members(channel)
                before, now = _account_holders(engine.rooms.members(room)), _account_holders(members)
                arrived |= bool(now - before)
                for account in before ^ now:
                    away = account in before and (channel, account) not in roster.left
                    engine.rooms.set_away(room, account, away)
                engine.rooms.set_members(room, members)
        roster.changed -= due
        roster.left.clear()
        if arrived or roster.logins:
            self._on_reachable()
        roster.logins.clear()

    async def _keep_place(self) -> None:
        if bot_mode := self._features.get("BOT"):
            await self.connection.exchange(lambda: [("MODE", self._roster.nick, f"+{bot_mode}")])
        while True:
            await self._accounts.probe()
            for channel in self._channels:
                if channel not in self._settled:
                    await self._join(channel)
            if self._claim_nick() or self.connection.silent_seconds >= RETRY_SECONDS:
                await self.connection.exchange(self._claim_nick)  # with nothing to send, it only tests the connection
            await self._upkeep.wait(RETRY_SECONDS)

    def _claim_nick(self) -> list[tuple[str, str]]:
        wanted = self._config.nick
        return [] if self._roster.is_me(wanted) or self._roster.find(wanted) else [("NICK", wanted)]

    async def _join(self, channel: str) -> None:
        name = self._channels[channel]
        key = self._config.keys[name]
        lines = [("JOIN", name, key) if key else ("JOIN", name)]
        if "WHOX" in self._features:
            lines.append(("WHO", name, f"%tna,{WHO_TOKEN}"))
        answers = await self.connection.exchange(lambda: lines, cost=len(lines) + 1)
        if channel not in self._roster.channels:
            reason = next((plain(line.params[-1]) for line in answers if line.params), "no answer")
            if self._complaints.get(channel) != reason:
                log.warning("%s: cannot join %s: %s", self._network, name, reason)
            self._complaints[channel] = reason
            return
        await stored(lambda: self._settle(channel))
        log.info("%s: joined %s as %s", self._network, name, self._roster.nick)
        self._complaints.pop(channel, None)
        self._pass_on_now()
        self._on_reachable()
        self._accounts.alarm.ring()

    def _settle(self, channel: str) -> None:
        engine, room = self._hub.engine, self._room(channel)
        with engine.database.transaction():
            new = engine.rooms.get(room) is None
            known = engine.rooms.add(room, self._channels[channel])
            if new:
                engine.greet(room)
            catch_up(engine, room)
            announce_lost(engine, known, is_guest)
            if not self._roster.is_me(self._config.nick):  # secrets sent to the usual nick would reach its holder
                notify(engine, room, Text("link.other_nick", usual=self._config.nick, nick=self._roster.nick))
        self._settled.add(channel)
        self._replaying.discard(channel)
        self._hub.changed()


def _account_holders(members: list[Member]) -> set[str]:
    return {member.user for member in members if not is_guest(member.user)}


def room_id(network: str, channel: str) -> str:
    return f"{network}/{ascii_lower(channel)}"
