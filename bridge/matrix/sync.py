"""The sync loop. Each answer is stored whole, with its token, before the next is asked for."""

import asyncio
import heapq
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

import msgspec

from teban.bridge.backoff import stored
from teban.bridge.backup import RESTORED
from teban.bridge.delivery import Later, Throttled
from teban.bridge.fatal import Fatal
from teban.bridge.hub import Hub
from teban.bridge.matrix import events
from teban.bridge.matrix.api import Homeserver, Json, Rejected, address, client_path, field, patiently
from teban.bridge.matrix.directory import Directory
from teban.bridge.matrix.encryption import ENCRYPTED, ONE_TIME_KEY, Encryption
from teban.bridge.matrix.gaps import Gaps
from teban.bridge.matrix.inbox import Inbox, Item
from teban.bridge.matrix.invitations import Invitations
from teban.bridge.matrix.restoring import LostRun
from teban.bridge.matrix.state import RoomState
from teban.bridge.words import notify
from teban.core.storage import Notes

POLL_SECONDS = 25
#: The note that says how far the bot has read.
TOKEN = "token"
_FULL_STATE_SECONDS = 600
#: A homeserver works on one request at a time, so a reply is given a head start over the next sync.
_HEAD_START_SECONDS = 0.02
_NOTHING: Json = {"not_types": ["*"]}
_FILTER = msgspec.json.encode(
    {
        "presence": _NOTHING,
        "account_data": _NOTHING,
        "room": {"timeline": {"limit": 50}, "ephemeral": _NOTHING, "account_data": _NOTHING},
    }
).decode()
_MESSAGES = ("m.room.message", ENCRYPTED)


@dataclass
class _News:
    """What one sync says of one room that the bot is in."""

    state: list[Json]
    #: What people sent since the bot joined and since the last sync.
    heard: list[Json]
    #: What the bot sent itself.
    own: list[Json]
    joined: bool
    #: Whether someone wrote between the bot's invitation and its arrival.
    missed: bool = False


def _events(section: object, name: str) -> list[Json]:
    return field(field(section, name, dict), "events", list)


def _is_heard(event: Json, me: str) -> bool:
    if event["sender"] == me or "state_key" in event:
        return False
    if event["type"] == "m.room.redaction":  # before room version 11 its content may be empty
        return True
    return event["type"] in _MESSAGES and bool(event["content"]) and not events.is_edit(event["content"])


class Sync:
    def __init__(
        self,
        hub: Hub,
        server: Homeserver,
        notes: Notes,
        directory: Directory,
        encryption: Encryption,
        invitations: Invitations,
        inbox: Inbox,
    ) -> None:
        self._hub = hub
        self._server = server
        self._notes = notes
        self._directory = directory
        self._encryption = encryption
        self._invitations = invitations
        self._inbox = inbox
        self._gaps = Gaps(server, directory.me, Notes(hub.engine.database, "matrix.marks"))
        self._token = notes.get(TOKEN)
        self._answered = False

    async def step(self, *, first: bool = False, recovered: Callable[[], None] = lambda: None) -> None:
        """Take in one sync."""
        try:
            answer = await patiently(lambda: self._request(first), recovered)
        except Rejected as error:
            raise Fatal(f"the homeserver refuses to sync: {error}") from None
        rooms = field(answer, "rooms", dict)
        new_keys = await self._encryption.receive(answer)
        news = {room: await self._news(room, section) for room, section in field(rooms, "join", dict).items()}
        for room, change in news.items():
            self._directory.rooms.setdefault(room, RoomState(room)).apply(change.state)
        items = await stored(lambda: self._store(answer["next_batch"], rooms, news))
        self._encryption.heard_from(item.sender for item in items)
        self._inbox.queue(items)
        self._token = answer["next_batch"]
        if new_keys:
            self._inbox.retry_keyless()
        self._hub.changed()
        if "device_one_time_keys_count" in answer:
            on_server = field(answer["device_one_time_keys_count"], ONE_TIME_KEY, int)
            await patiently(lambda: self._encryption.publish_keys(on_server))
        with suppress(Later, Throttled, Rejected):  # the next sync tries again
            await self._encryption.mend_sessions()
        if items:
            await asyncio.sleep(_HEAD_START_SECONDS)

    async def _request(self, first: bool) -> Json:
        # After a failure it does not wait for news, since replies are held until the homeserver is seen to be back.
        query: dict[str, str | int] = {"filter": _FILTER, "timeout": POLL_SECONDS * 1000 if self._answered else 0}
        if self._token:
            query["since"] = self._token
        if first:
            query["full_state"] = "true"  # or rooms that have been quiet stay unknown
        seconds = _FULL_STATE_SECONDS if first else POLL_SECONDS + 30
        self._answered = False
        answer = dict(await self._server.call("GET", client_path("sync"), query=query, seconds=seconds))
        self._answered = True
        return answer

    async def _news(self, room: str, section: Json) -> _News:
        me = self._directory.me
        timeline = _events(section, "timeline")
        state = [*_events(section, "state"), *(event for event in timeline if "state_key" in event)]
        if self._token is None:  # a first run answers nothing from before it
            return _News(state, [], [], joined=False)
        timeline = await self._gaps.fill(room, self._token, field(section, "timeline", dict))
        joins = [index for index, event in enumerate(timeline) if events.is_own_join(event, me)]
        arrival = joins[-1] if joins else 0
        since_invited = takewhile(lambda event: event.get("state_key") != me, reversed(timeline[:arrival]))
        missed = any(event["type"] in _MESSAGES for event in since_invited)
        timeline = timeline[arrival:]
        own = [event for event in timeline if event["sender"] == me and event["type"] in _MESSAGES]
        heard = [event for event in timeline if _is_heard(event, me)]
        return _News(state, heard, own, joined=bool(joins), missed=missed)

    def _store(self, token: str, rooms: Json, news: dict[str, _News]) -> list[Item]:
        directory = self._directory
        changed = [room for room, change in news.items() if change.state]
        # Order across rooms matters too: a sealed order in a direct chat comes before the `!next` that reveals it.
        heard: Iterable[tuple[str, Json]] = heapq.merge(
            *([(room, event) for event in change.heard] for room, change in news.items()),
            key=lambda entry: entry[1]["origin_server_ts"],
        )
        with self._hub.engine.database.transaction():
            for state in directory.reconcile(changed, {room for room, change in news.items() if change.joined}):
                self._invitations.follow(state)
            for room, section in field(rooms, "invite", dict).items():
                self._invitations.consider(room, _events(section, "invite_state"))
            for room in field(rooms, "leave", dict).keys() - news.keys():
                directory.forget(room)
            for room, change in news.items():
                directory.note_sent(room, change.own)
                if change.joined:
                    self._explain_chat(directory.rooms[room], change)
            self._gaps.mark({room: change.heard for room, change in news.items()})
            self._notes.set(TOKEN, token)
            if backed_up_at := self._notes.get(RESTORED):
                lost = LostRun(float(backed_up_at), {room: change.own for room, change in news.items()})
                lost.settle(self._hub.engine, directory, self._inbox)
                heard = [(room, event) for room, event in heard if not lost.answered(event)]
                self._notes.set(RESTORED, None)
            return self._inbox.store(heard)

    def _explain_chat(self, room: RoomState, change: _News) -> None:
        """On entering a direct chat, say why it would otherwise seem to go unanswered."""
        peer = self._directory.peers.get(room.id)
        if peer is None or room.creator == self._directory.me:
            return
        if len(room.joined.keys() | room.invited) > 2:  # Element marks a chat started with several people as direct
            notify(self._hub.engine, address(room.id), "matrix.group_chat", reader=address(peer))
        elif change.missed:  # it also sends the invitation only with the first message
            notify(self._hub.engine, address(room.id), "matrix.too_early", reader=address(peer))
