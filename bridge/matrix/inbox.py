"""Events that have arrived and not yet run. They are stored with the sync token, so none is lost to a kill."""

import time
from collections import deque
from collections.abc import Callable, Iterable

import msgspec

from teban.bridge.backoff import Alarm
from teban.bridge.matrix.api import NETWORK, Json, address
from teban.bridge.shares import Shares
from teban.core.messages import Outcome
from teban.core.outbox import Outbox
from teban.core.storage import Notes

#: The text of one merged message.
BATCH_BYTES = 10_000
#: Someone with this much in undelivered replies waits until they are out, while others go first.
FAIR_SHARE_BYTES = 8_000
_EXTRA_EVENT_BYTES = FAIR_SHARE_BYTES // 2
_BYTES_PER_SECOND = FAIR_SHARE_BYTES
Lane = tuple[str, str]


class Item(msgspec.Struct):
    number: int
    room: str
    event: Json

    @property
    def sender(self) -> str:
        return str(self.event["sender"])

    @property
    def lane(self) -> Lane:
        return self.room, self.sender


class Inbox:
    """`table_of` gives the room in which a room's table is, and None for a direct chat.

    `awaited` gives the users whose private replies wait for them to join a chat, which is no flood.
    """

    def __init__(
        self,
        notes: Notes,
        outbox: Outbox,
        table_of: Callable[[str], str | None],
        awaited: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self._awaited = awaited
        self.alarm = Alarm()
        #: Senders who wait for a download, each with whether their room still waits with them.
        self.paused: dict[Lane, bool] = {}
        self._table_of = table_of
        #: When each table last had a turn.
        self._turns: dict[str, float] = {}
        self._notes = notes
        self._lanes: dict[Lane, deque[Item]] = {}
        self._shares: Shares[Lane] = Shares(outbox, NETWORK, FAIR_SHARE_BYTES)
        #: The thread of each sender's last unsent reply. One for another thread cannot be merged with it.
        self._threads: dict[Lane, str | None] = {}
        #: By number: events that wait for their key, and since when.
        self._keyless: dict[int, tuple[Item, float]] = {}
        self._finished: list[int] = []
        kept = sorted((msgspec.json.decode(item, type=Item) for _, item in notes.items()), key=lambda item: item.number)
        self._count = kept[-1].number if kept else 0
        self.queue(kept)

    def store(self, events: Iterable[tuple[str, Json]]) -> list[Item]:
        """Call it in the transaction that stores the sync token, and `queue` the result after the commit."""
        for number in self._finished:  # deleted late to save a commit; the engine ignores an event that it has seen
            self._notes.set(str(number), None)
        items = [Item(number, room, event) for number, (room, event) in enumerate(events, self._count + 1)]
        for item in items:
            self._notes.set(str(item.number), msgspec.json.encode(item).decode())
        return items

    def queue(self, items: list[Item]) -> None:
        self._finished.clear()
        for item in items:
            self._lanes.setdefault(item.lane, deque()).append(item)
            self._count = item.number
        self.alarm.ring()

    def take(self) -> Item | None:
        """The next event to run, of a sender who is within their share."""
        if not self._lanes:
            self._turns.clear()
            return None
        held = self.paused.keys() | self._shares.overdrawn([address(user) for user in self._awaited()])
        self._threads = {lane: thread for lane, thread in self._threads.items() if lane in self._shares}
        held_rooms = {room for (room, _), whole_room in self.paused.items() if whole_room}
        ready = [queue[0] for lane, queue in self._lanes.items() if lane not in held and lane[0] not in held_rooms]
        if not ready:
            return None
        item = self._in_turn(sorted(ready, key=lambda item: item.number))
        self._lanes[item.lane].popleft()
        if not self._lanes[item.lane]:
            del self._lanes[item.lane]
        return item

    def _in_turn(self, oldest_first: list[Item]) -> Item:
        """Tables take turns, each in its own order. A direct message may be for any of them, so it keeps its place."""
        heads: dict[str, Item] = {}
        for item in oldest_first:
            table = self._table_of(item.room)
            if table is None:
                break
            heads.setdefault(table, item)
            if table not in self._turns:
                break
        if not heads:
            return oldest_first[0]
        table = min(heads, key=lambda table: self._turns.get(table, 0.0))
        self._turns[table] = time.perf_counter()
        return heads[table]

    def charge_time(self, item: Item, seconds: float) -> None:
        """Count how long an event kept others waiting."""
        self._shares.charge(item.lane, seconds * _BYTES_PER_SECOND, map(address, item.lane))

    def charge(self, item: Item, outcome: Outcome) -> None:
        """Count the space that a command takes in rate-limited messages."""
        for reply in outcome.replies:
            if reply.kind == "game":
                extra_events = sum(bool(part.map or part.file) for part in reply.parts)
                extra_events += reply.thread != self._threads.get(item.lane, reply.thread)
                self._threads[item.lane] = reply.thread
                size = len(reply.text.encode()) + extra_events * _EXTRA_EVENT_BYTES
                self._shares.charge(item.lane, size, map(address, item.lane))

    def finish(self, item: Item) -> None:
        self._keyless.pop(item.number, None)
        self._finished.append(item.number)

    def discard(self, item: Item) -> None:
        """For an event that the engine has not seen, and that must not come back after a restart."""
        self._notes.set(str(item.number), None)
        self._keyless.pop(item.number, None)

    def withdraw(self, room: str, event_id: str) -> None:
        """Drop a redacted event if it has not run yet."""
        self.drop(lambda item: item.room == room and item.event["event_id"] == event_id)

    def drop(self, is_unwanted: Callable[[Item], bool]) -> None:
        queued = [item for queue in self._lanes.values() for item in queue]
        for item in filter(is_unwanted, [*queued, *(item for item, _ in self._keyless.values())]):
            self.discard(item)
            item.event = item.event | {"type": "m.room.message", "content": {}}

    def wait_for_key(self, item: Item) -> None:
        self._keyless.setdefault(item.number, (item, time.monotonic()))

    def retry_keyless(self) -> None:
        for item, _ in self._keyless.values():
            queue = {other.number: other for other in (item, *self._lanes.get(item.lane, ()))}
            self._lanes[item.lane] = deque(queue[number] for number in sorted(queue))
        self.alarm.ring()

    def keyless_for(self, seconds: float) -> list[Item]:
        """Events that have waited this long for a key, and are not about to be tried again."""
        before = time.monotonic() - seconds
        overdue = [item for item, since in self._keyless.values() if since < before]
        return [item for item in overdue if item not in self._lanes.get(item.lane, ())]
