"""Turns the inbox's events into messages for the engine."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from functools import partial

from teban.bridge.backoff import Backoff, stored
from teban.bridge.delivery import Later, Throttled
from teban.bridge.fatal import Fatal
from teban.bridge.hub import Hub
from teban.bridge.matrix import events, media
from teban.bridge.matrix.api import Homeserver, Json, Rejected, address, patiently
from teban.bridge.matrix.directory import Directory
from teban.bridge.matrix.encryption import ENCRYPTED, Encryption
from teban.bridge.matrix.inbox import Inbox, Item
from teban.bridge.matrix.sender import STATUS_NOTES
from teban.bridge.matrix.state import RoomState
from teban.bridge.words import notify
from teban.core.messages import File, Message
from teban.core.storage import Notes

log = logging.getLogger(__name__)
KEY_WAIT_SECONDS = 45.0
#: Many clients cannot caption a file, so one sent this shortly before a command counts as attached to it.
RECENT_FILE_SECONDS = 600
#: A room's commands wait this long for a download, to stay in order. After that only its sender's do.
DOWNLOAD_WAIT_SECONDS = 3.0
_DOWNLOAD_ATTEMPTS = 3
_SLOW_SECONDS = 0.005


class Reader:
    def __init__(
        self, hub: Hub, server: Homeserver, directory: Directory, encryption: Encryption, inbox: Inbox
    ) -> None:
        self._hub = hub
        self._engine = hub.engine
        self._server = server
        self._directory = directory
        self._encryption = encryption
        self._inbox = inbox
        self._last_files = Notes(hub.engine.database, "matrix.files")
        self._statuses = Notes(hub.engine.database, STATUS_NOTES)

    async def run(self) -> None:
        with self._hub.listening(self._inbox.alarm):
            async with asyncio.TaskGroup() as self._errands:
                while True:
                    item = self._inbox.take()
                    if item is None:
                        await self._inbox.alarm.wait()
                    else:
                        started = time.thread_time()
                        await self._guarded(item, self._read(item))
                        spent = time.thread_time() - started
                        # A request takes many turns of the loop, and must not meet a slow command at each.
                        await asyncio.sleep(spent if spent > _SLOW_SECONDS else 0)

    async def _guarded(self, item: Item, work: Awaitable[None]) -> None:
        """A fault must cost one event, not stop the bot at that event after every restart."""
        try:
            await work
        except Fatal:
            raise
        except Exception:
            log.exception("skipped event %s in %s", item.event["event_id"], item.room)
            self._inbox.finish(item)

    def _in_the_clear(self, room: str, event: Json) -> Json | None:
        return self._encryption.decrypt(room, event) if event["type"] == ENCRYPTED else event

    async def _read(self, item: Item) -> None:
        if item.event["type"] == "m.room.redaction":
            await stored(partial(self._redact, item.room, events.redacted_id(item.event)))
            self._inbox.finish(item)
            return
        event = self._in_the_clear(item.room, item.event)
        if event is None:
            self._inbox.wait_for_key(item)
            self._errands.create_task(self._encryption.ask_for_key(item.room, item.event))
            return
        message = self._message(item, event)
        if message is None:
            self._inbox.finish(item)
        elif file_event := await self._file_event(item, event["content"], message):
            self._inbox.paused[item.lane] = True
            self._errands.create_task(self._guarded(item, self._run_with_file(item, message, file_event)))
        else:
            await self._run(item, message)

    def _redact(self, room: str, event_id: str) -> None:
        with self._engine.database.transaction():
            if table_room := self._directory.table_room(room):
                self._engine.redact(address(table_room), event_id)
            if self._statuses.get(room) == event_id:
                self._statuses.set(room, None)
        self._inbox.withdraw(room, event_id)

    def _message(self, item: Item, event: Json) -> Message | None:
        content = event["content"]
        text = events.typed_text(content) if event["type"] == "m.room.message" else None
        direct = self._directory.peers.get(item.room) is not None
        table_room = None if direct else self._directory.table_room(item.room)
        if text is None or not (direct or table_room):
            return None
        root, file_name = events.thread_root(content), events.file_name(content)
        return Message(
            sender=address(item.sender),
            text=text,
            room=address(table_room) if table_room else None,
            name=self._name(item),
            id=event["event_id"],
            thread=f"{item.room} {root}" if root else None,  # a reply that goes elsewhere must not name the thread
            file=None if file_name is None else File(file_name, b""),  # fetched only for a command that reads it
            emote=content["msgtype"] == "m.emote",
            sent_at=event["origin_server_ts"] / 1000,
        )

    def _name(self, item: Item) -> str:
        return (self._directory.rooms.get(item.room) or RoomState(item.room)).member(item.sender).name

    async def _file_event(self, item: Item, content: Json, message: Message) -> str:
        """The id of the event that may hold the file, if this is a command that takes one."""
        key, sent_at = " ".join(item.lane), message.sent_at or 0
        if content["msgtype"] == "m.file":
            await stored(lambda: self._last_files.set(key, f"{sent_at} {message.id}"))
        if message.emote or not self._engine.takes_file(message.text):
            return ""
        if message.file is not None:
            return str(message.id)
        at, _, last_file = (self._last_files.get(key) or "0 ").partition(" ")
        quoted = "" if events.relation(content).get("is_falling_back") else events.replied_to(content)
        is_bare = len(message.text.split()) == 1
        return quoted or (last_file if is_bare and sent_at - float(at) < RECENT_FILE_SECONDS else "")

    async def _run_with_file(self, item: Item, message: Message, event_id: str) -> None:
        try:
            message.file = await self._await_file(item, event_id)
        except (media.BrokenAttachment, Rejected):
            await stored(partial(self._turn_down, [item], "matrix.download_failed"))
        else:
            await self._run(item, message)
        finally:
            del self._inbox.paused[item.lane]
            self._hub.changed()

    async def _await_file(self, item: Item, event_id: str) -> File | None:
        def release_room() -> None:
            self._inbox.paused[item.lane] = False
            self._inbox.alarm.ring()

        started = time.monotonic()
        timer = asyncio.get_running_loop().call_later(DOWNLOAD_WAIT_SECONDS, release_room)
        try:
            return await self._download(item.room, event_id)
        finally:
            timer.cancel()
            self._inbox.charge_time(item, time.monotonic() - started)

    async def _download(self, room: str, event_id: str) -> File | None:
        event = self._in_the_clear(room, await patiently(lambda: self._server.get("rooms", room, "event", event_id)))
        if event is None:
            raise media.BrokenAttachment
        if events.file_name(event["content"]) is None:
            return None
        backoff = Backoff()
        for _ in range(_DOWNLOAD_ATTEMPTS):
            try:
                return await media.download(self._server, event["content"])
            except (Later, Throttled):
                await backoff.wait()
        raise media.BrokenAttachment

    async def _run(self, item: Item, message: Message) -> None:
        chats = self._directory.chats
        if self._directory.peers.get(item.room) == item.sender and chats.get(item.sender) != item.room:
            await stored(lambda: chats.set(item.sender, item.room))  # answer where they last wrote
        started = time.thread_time()
        outcome = await self._hub.handle(message)
        self._inbox.charge(item, outcome)
        self._inbox.charge_time(item, time.thread_time() - started)
        if outcome.replies:
            self._inbox.finish(item)
        else:  # the engine may have kept no record of it, and at a later state of the game it could mean something
            await stored(partial(self._inbox.discard, item))

    async def give_up_on_keys(self) -> None:
        """Call it after a sync, when every key that has been sent is here."""
        if items := self._inbox.keyless_for(KEY_WAIT_SECONDS):
            await stored(partial(self._turn_down, items, "matrix.undecryptable"))

    def _turn_down(self, items: list[Item], key: str) -> None:
        """Drop events, telling each sender once."""
        with self._engine.database.transaction():
            for item in {item.lane: item for item in items}.values():
                log.warning("could not read event %s of %s in %s", item.event["event_id"], item.sender, item.room)
                table_room = self._directory.table_room(item.room)
                to = address(table_room or item.sender)
                notify(self._engine, to, key, private=not table_room, name=self._name(item))
            for item in items:
                self._inbox.discard(item)
        self._hub.changed()
