"""The first sync after a restore, which tells of everything that the lost run had already answered."""

from typing import TYPE_CHECKING

from teban.bridge.backup import announce_restore
from teban.bridge.matrix.api import Json, address
from teban.bridge.matrix.directory import Directory
from teban.bridge.matrix.inbox import BATCH_BYTES, Inbox

if TYPE_CHECKING:
    from teban.core.engine import Engine


class LostRun:
    """`own` has the bot's messages in each room since the backup's sync token."""

    def __init__(self, backed_up_at: float, own: dict[str, list[Json]]) -> None:
        self._backed_up_at = backed_up_at
        times = {room: [event["origin_server_ts"] / 1000 for event in sent] for room, sent in own.items()}
        self._sent = {room: later for room in own if (later := [at for at in times[room] if at > backed_up_at])}
        self._ended_at = max(map(max, self._sent.values()), default=0)

    def answered(self, event: Json) -> bool:
        """The answer may be in any room: an order in a direct chat can draw one at the table alone."""
        return event["type"] != "m.room.redaction" and int(event["origin_server_ts"]) / 1000 < self._ended_at

    def settle(self, engine: "Engine", directory: Directory, inbox: Inbox) -> None:
        """Drop the work that the backup caught half done, and tell those who played on. Call it in a transaction."""
        inbox.drop(lambda item: self.answered(item.event))
        for room, times in self._sent.items():
            for _ in times:
                if batch := engine.outbox.take(address(directory.peers.get(room) or room), BATCH_BYTES, threads=True):
                    engine.outbox.done(batch)
        tables = [room for room in self._sent if directory.table_room(room) == room]
        told = {user for room in tables for user in directory.rooms[room].joined}
        peers = {peer for room in self._sent if (peer := directory.peers.get(room))}
        for to in [*tables, *sorted(peers - told)]:
            announce_restore(engine, address(to), self._backed_up_at, private=to in peers)
