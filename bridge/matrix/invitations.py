"""Which rooms the bot joins, and joining them."""

import logging
import time
from fnmatch import fnmatchcase
from functools import partial

import msgspec

from teban.bridge.backoff import Alarm, Backoff, stored
from teban.bridge.delivery import Later, Throttled
from teban.bridge.matrix.api import Homeserver, Json, Rejected, client_path, field, server_of
from teban.bridge.matrix.direct import DirectChats
from teban.bridge.matrix.directory import Directory
from teban.bridge.matrix.state import RoomState
from teban.core.storage import Notes

log = logging.getLogger(__name__)
_EARLY_SECONDS = 20.0
_EARLY_RETRY_SECONDS = 2.0


class _Answer(msgspec.Struct):
    accept: bool
    inviter: str
    #: Tells it from an answer to an earlier invitation that is still under way.
    at: float = msgspec.field(default_factory=time.time)


class Invitations:
    """A sync reports an invitation only once, so the answer is stored until it has been given."""

    def __init__(
        self, server: Homeserver, directory: Directory, chats: DirectChats, owed: Notes, invited_by: tuple[str, ...]
    ) -> None:
        self._server = server
        self._directory = directory
        self._chats = chats
        self._owed = owed
        self._invited_by = invited_by
        self._alarm = Alarm()

    def _welcome(self, user: str) -> bool:
        return (
            ("homeserver" in self._invited_by and server_of(user) == server_of(self._directory.me))
            or ("tables" in self._invited_by and self._directory.shares_table(user))
            or any(fnmatchcase(user, pattern) for pattern in self._invited_by)
        )

    def consider(self, room: str, invite_state: list[Json]) -> None:
        for event in reversed(invite_state):  # the real invitation follows what the inviting server claims
            if field(event, "type", str) == "m.room.member" and event.get("state_key") == self._directory.me:
                inviter = field(event, "sender", str)
                accept = self._welcome(inviter)
                is_table = self._directory.table_room(room) is not None
                if accept and field(field(event, "content", dict), "is_direct", bool) and not is_table:
                    self._directory.peers.set(room, inviter)
                self._owe(room, _Answer(accept, inviter))
                return

    def follow(self, room: RoomState) -> None:
        """Try the room that replaces this one. If it is private, that fails and an invitation must come."""
        if room.successor not in self._directory.rooms and self._welcome(room.upgraded_by):
            self._owe(room.successor, _Answer(True, room.upgraded_by))

    def _owe(self, room: str, answer: _Answer) -> None:
        self._owed.set(room, msgspec.json.encode(answer).decode())
        self._alarm.ring()

    async def run(self) -> None:
        backoff = Backoff(1, 600)
        while True:
            delay = None
            for room, kept in self._owed.items():
                answer = msgspec.json.decode(kept, type=_Answer)
                try:
                    await self._answer(room, answer)
                except Throttled as throttled:
                    delay = throttled.seconds
                    break
                except Later:
                    delay = delay or backoff.next()
                    continue
                except Rejected as error:
                    log.info("cannot enter %s: %s", room, error)
                    if self._may_be_early(answer):
                        delay = _EARLY_RETRY_SECONDS
                        continue
                await stored(partial(self._settle, room, kept))
            if delay is None:
                backoff.reset()
            await self._alarm.wait(delay)

    def _may_be_early(self, answer: _Answer) -> bool:
        """Another server shows us an invitation before it has stored it, and until then refuses the answer."""
        return server_of(answer.inviter) != server_of(self._directory.me) and time.time() - answer.at < _EARLY_SECONDS

    def _settle(self, room: str, answer: str) -> None:
        if self._owed.get(room) == answer:
            self._owed.set(room, None)

    def resume(self) -> None:
        self._alarm.ring()

    async def _answer(self, room: str, answer: _Answer) -> None:
        if not answer.accept:
            log.info("declined an invitation from %s, whom `invited_by` does not cover", answer.inviter)
            await self._server.post("rooms", room, "leave", body={})
            return
        via = server_of(answer.inviter)
        await self._server.call("POST", client_path("join", room), {}, query={"via": via, "server_name": via})
        if peer := self._directory.peers.get(room):
            await self._chats.adopt(peer, room)
